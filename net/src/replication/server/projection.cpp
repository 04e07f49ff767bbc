#include "replication/server/projection.h"

#include "objects/member_marks.h"
#include "replication/format.h"

#include <algorithm>

namespace troupe::net {

using namespace detail;

void VisibleReferences::Write(BitWriter& Out, const Object* Target) {
    if (Target && Mentioned) Mentioned->push_back(Target);
    // A Ref may lead into another world of the same process.
    const bool Here = Target && Player && Player->Owner && Target->GetWorld() == Player->Owner->GetWorld();
    WriteReference(Out, Here && CanName(*Player, *Target, Layouts.GetMap()) ? Target : nullptr, Host);
}

/// One update of one image: a personal one if it has a player.
class Projection::Pass {
public:
    Pass(Projection& InOwner, Image& InCells, const Actor& InHost, const Viewer* Player, TickNumber InNow)
        : Owner{InOwner}, Cells{InCells}, Host{InHost}, Now{InNow}, IsShared{!Player},
          References{Owner.Layouts, Player, &Host, &Owner.Mentioned}, Codec{Owner.Layouts.GetClasses(), &References} {
        Owner.Present.clear();
    }

    void Share(SharedState& Shared, const Object& Live, bool Conditional) {
        if (!Live.GetIsReplicated()) return;
        Conditional |= &Live != &Host && HasCondition(Live);
        Shared.Polled |= Owner.Layouts.LayoutOf(Live).Polled || HasPolledCondition(Live);
        if (const auto Ordinal = StateOf(Live).StaticOrdinal) Shared.StaticReplicates[Ordinal] = true;
        if (!Conditional) ShareProperties(Live, SetHeader(Live));
        for (const auto& Child : StateOf(Live).Children) Share(Shared, *Child, Conditional);
    }

    /// True if a personal property was written.
    bool ShareProperties(const Object& Live, bool All) {
        bool Personal = false;
        const ClassLayout& Layout = Owner.Layouts.LayoutOf(Live);
        for (const PropertyLayout& Property : Layout.Properties) {
            if (!All && !WrittenMembers::Contains(Live, Property.Member->Index)) continue;
            Personal |= Property.Personal;
            if (!Property.Personal) SetProperty(Live, Layout, Property, nullptr, false);
        }
        return Personal;
    }

    void MarkDestroyed(ObjectId Part) {
        Owner.Scratch.Clear();
        Header{.What = Header::Kind::DestroyedStatic, .Placement = {}}.Write(Owner.Scratch, Host.GetId());
        Cells.Set({Part}, Bits{Owner.Scratch}, Now).Kept = true;
    }

    struct Audience {
        PersonalState& State;
        Standing Stands;
        Occasion Why;
    };

    void Personalise(const Audience& For, const Object& Live, bool Conditional) {
        if (&Live != &Host && !For.Stands.Admits(Live)) return;
        Conditional |= &Live != &Host && HasCondition(Live);
        const bool WasConditional = Cells.HasAny(Live.GetId(), HeaderField, HeaderField + 1);
        if (Conditional) {
            SetHeader(Live);
        } else {
            Owner.Present.push_back(Live.GetId());
        }
        for (const PropertyLayout& Property : Owner.Layouts.LayoutOf(Live).Properties) {
            if (Conditional || Property.Personal) {
                PersonaliseProperty(For, Live, Property);
            } else if (WasConditional) {
                Cells.Sweep(Live.GetId(), Property.First, Property.End, Now);
            }
        }
        for (const auto& Child : StateOf(Live).Children) Personalise(For, *Child, Conditional);
    }

    /// Removes the objects that this pass did not come across.
    void Finish() {
        std::ranges::sort(Owner.Present);
        Cells.KeepOnly(Owner.Present);
        // The loop only changes cells in place.
        for (const Cell& Each : Cells.GetCells()) {
            if (Each.Key.Field != HeaderField || !Each.Present) continue;
            Cells.Sweep(Each.Key.Owner, HeaderField, HeaderField + 1, Now);
            if (!Each.Present) Cells.Find(Each.Key)->LivesOn = Host.GetWorld()->FindObject(Each.Key.Owner) != nullptr;
        }
    }

private:
    /// True if the object is new to this image, or has moved, in this tick.
    bool SetHeader(const Object& Live) {
        Header Made;
        Made.ClassIndex = Owner.Layouts.LayoutOf(Live).Index;
        if (&Live == &Host) {
            Made.Placement = ActorStateOf(Host).Placement;
        } else {
            Made.What = StateOf(Live).StaticOrdinal != 0 ? Header::Kind::Static : Header::Kind::Dynamic;
            Made.Outer = Live.GetOuter()->GetId();
        }
        Owner.Scratch.Clear();
        Made.Write(Owner.Scratch, Host.GetId());
        Cell& Stored = Cells.Set({Live.GetId()}, Bits{Owner.Scratch}, Now);
        Stored.Kept = true;
        Owner.Present.push_back(Live.GetId());
        return Stored.Stamp == Now;
    }

    void PersonaliseProperty(const Audience& For, const Object& Live, const PropertyLayout& Property) {
        const MemberInfo& Member = *Property.Member;
        const CellKey Key{Live.GetId(), Property.First};
        if (!For.Stands.Admits(Live, Member)) {
            Cells.Sweep(Key.Owner, Property.First, Property.End, Now);
            For.State.Initials.erase(Key);
            return;
        }
        if (Member.Initial && IsFrozen(For, Live, Property)) return;
        const bool RefsMayDiffer = Member.ValueType->HasReferences && For.Why != Occasion::Farewell;
        // An owner's initial value may have been frozen until now.
        const bool MayDiffer = RefsMayDiffer || Member.Filter || Member.Initial == rep::InitialOrOwner ||
                               WrittenMembers::Contains(Live, Member.Index);
        if (MayDiffer || !Cells.HasAny(Key.Owner, Property.First, Property.End)) {
            SetProperty(Live, Owner.Layouts.LayoutOf(Live), Property, For.Stands.Controller, RefsMayDiffer);
        }
    }

    /// Until it is written, an initial value is followed like any other, so that its Refs resolve.
    bool IsFrozen(const Audience& For, const Object& Live, const PropertyLayout& Property) {
        auto& Given = For.State.Initials.try_emplace({Live.GetId(), Property.First}, PersonalState::InitialValue{Now})
                          .first->second;
        const bool FollowsOwner = Property.Member->Initial == rep::InitialOrOwner;
        if (Given.Since == Now || (FollowsOwner && For.Stands.Owns)) return Given.Frozen = false;
        const bool LostAsOwner = FollowsOwner && For.State.WasOwner;
        if (LostAsOwner) Cells.Sweep(Live.GetId(), Property.First, Property.End, Now);
        return Given.Frozen |= LostAsOwner || WrittenMembers::Contains(Live, Property.Member->Index);
    }

    void SetProperty(const Object& Live, const ClassLayout& Layout, const PropertyLayout& Property,
                     const Actor* Controller, bool RefsMayDiffer) {
        const MemberInfo& Member = *Property.Member;
        if (Member.ValueType->IsCollection()) {
            SetElements(Live, Member, Property.First, Controller, RefsMayDiffer);
            return;
        }
        const Defaults& Usual = Owner.Layouts.DefaultsOf(Live);
        for (FieldIndex Index = Property.First; Index < Property.End; ++Index) {
            const FieldLayout& Field = Layout.Fields[Index];
            Owner.Scratch.Clear();
            Codec.Write(Owner.Scratch, *Field.ValueType, Field.Within(Member.In(Live)), Field.Bounds);
            Bits Value{Owner.Scratch};
            // Under a game's own condition the cell is also how the client knows that it may see the property.
            if (Value == Usual[Index] && !Member.VisibleIf) {
                Cells.Clear({Live.GetId(), Index}, Now);
            } else {
                SetField({Live.GetId(), Index}, Field, std::move(Value));
            }
        }
    }

    void SetField(const CellKey& Key, const FieldLayout& Field, Bits Value) {
        Cell* Old = Field.Stepped && IsShared ? Cells.Find(Key) : nullptr;
        if (Old && Old->Present && Old->Value != Value) ExtendTrail(*Old, Field, Field.CountSteps(Value));
        Cell& Stored = Cells.Set(Key, std::move(Value), Now);
        Stored.Stepped = Field.Stepped;
        Stored.SendsStamp = Field.Member->NotifyAlways;
    }

    /// A trail starts at the first change, so that what never moves has none.
    void ExtendTrail(Cell& Old, const FieldLayout& Field, const StepCounts& Next) {
        if (Old.Recent.IsEmpty()) Old.Recent.Add(Old.Stamp, Field.CountSteps(Old.Value));
        UsualMove& Usual = Owner.Moves[&Field];
        if (!Old.Recent.IsEmpty()) Usual.Learn(Old.Recent.GetNewest(), Next);
        Old.Recent.Add(Now, Next);
        Old.Codes = Usual.GetCodes();
    }

    void SetElements(const Object& Live, const MemberInfo& Member, FieldIndex Field, const Actor* Controller,
                     bool RefsMayDiffer) {
        const Type& List = *Member.ValueType;
        const std::vector<ElementKey>& Keys = List.KeysOf(Member.In(Live));
        for (std::size_t Index = 0; Index < Keys.size(); ++Index) {
            const void* Element = List.At(Member.In(Live), Index);
            if (Member.Filter && !(Controller && Member.Filter(Live, Element, *Controller))) continue;
            const CellKey Key{Live.GetId(), Field, Keys[Index].Id};
            Cell* Stored = Cells.Find(Key);
            if (!Stored || !Stored->Present || Stored->Version != Keys[Index].Version || RefsMayDiffer) {
                Owner.Scratch.Clear();
                if (!List.SortedByKey) WriteRank(Owner.Scratch, Keys[Index]);
                Codec.Write(Owner.Scratch, *List.Inner, Element, Member.Bounds);
                Stored = &Cells.Set(Key, Bits{Owner.Scratch}, Now);
                Stored->Version = Keys[Index].Version;
                Stored->SendsStamp = Member.NotifyAlways;
            }
            Stored->Kept = true;
        }
        Cells.Sweep(Live.GetId(), Field, Field + 1, Now);
    }

    Projection& Owner;
    Image& Cells;
    const Actor& Host;
    TickNumber Now;
    bool IsShared;
    VisibleReferences References;
    ValueCodec Codec;
};

void Projection::UpdateShared(SharedState& Shared, const Actor& Live, TickNumber Now) {
    const std::vector<ClassLayout::Part>& Parts = Layouts.LayoutOf(Live).Parts;
    for (std::size_t Ordinal = Shared.StaticReplicates.size(); Ordinal < Parts.size(); ++Ordinal) {
        Shared.StaticReplicates.push_back(Parts[Ordinal].Default->GetIsReplicated());
    }
    Pass Update{*this, Shared.Cells, Live, nullptr, Now};
    for (std::size_t Ordinal = 1; Ordinal < Parts.size(); ++Ordinal) {
        const ObjectId Part = StaticId(Live.GetId(), Ordinal);
        if (Live.GetWorld()->FindObject(Part)) {
            Shared.StaticReplicates[Ordinal] = false;
        } else if (Shared.StaticReplicates[Ordinal]) {
            Update.MarkDestroyed(Part);
        }
    }
    Shared.Polled = false;
    Update.Share(Shared, Live, false);
    Update.Finish();
}

bool Projection::UpdateShared(SharedState& Shared, const Object& Written, TickNumber Now) {
    const Cell* Known = Shared.Cells.Find({Written.GetId()});
    if (!Known || !Known->Present) return Written.GetIsReplicated();
    return Pass{*this, Shared.Cells, *Written.GetActor(), nullptr, Now}.ShareProperties(Written, false);
}

void Projection::UpdatePersonal(PersonalState& Personal, const Actor& Live, const Viewer& Player, Occasion Why,
                                TickNumber Now) {
    Mentioned.clear();
    const Standing Stands{Player, Live};
    Pass Update{*this, Personal.Cells, Live, &Player, Now};
    Update.Personalise({Personal, Stands, Why}, Live, false);
    Update.Finish();
    std::erase_if(Personal.Initials,
                  [this](const auto& Each) { return !std::ranges::binary_search(Present, Each.first.Owner); });
    Personal.WasOwner = Stands.Owns;
}

bool Projection::RefersToAny(const Actor& Live, const std::set<ObjectId>& Actors) {
    Mentioned.clear();
    VisibleReferences References{Layouts, nullptr, nullptr, &Mentioned};
    ForEachInTree(Live, [&](const Object& Part) {
        for (const PropertyLayout& Property : Layouts.LayoutOf(Part).Properties) {
            const MemberInfo& Member = *Property.Member;
            if (!Member.ValueType->HasReferences) continue;
            Scratch.Clear();
            ValueCodec{Layouts.GetClasses(), &References}.Write(Scratch, *Member.ValueType, Member.In(Part),
                                                                Member.Bounds);
        }
    });
    return std::ranges::any_of(Mentioned,
                               [&](const Object* Each) { return Actors.contains(Each->GetActor()->GetId()); });
}

} // namespace troupe::net
