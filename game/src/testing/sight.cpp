#include "testing/sight.h"

#include "actors/lifecycle.h"
#include "objects/object_tree.h"
#include "values/values.h"
#include "world/world_state.h"

#include <troupe/game/game_state.h>

#include <algorithm>

namespace troupe::detail {
namespace {

bool FollowsWrites(const Sight& Player, const Object& Owner, const MemberInfo& Member) {
    return Member.Initial == rep::InitialOrOwner && Player.Owns(Owner);
}

std::vector<const Class*> ClassesWithInitialValues(const ClassRegistry& Classes) {
    std::vector<const Class*> Found;
    for (const auto& Each : Classes.GetAll()) {
        const auto IsInitial = [](const MemberInfo& Member) { return Member.Initial.has_value(); };
        if (std::ranges::any_of(Each->GetMembers(), IsInitial)) Found.push_back(Each.get());
    }
    return Found;
}

} // namespace

bool Sight::Owns(const Object& Any) const { return Lifecycle::FindOwningPlayer(*Any.GetActor()) == &Viewer; }

bool Sight::Sees(const Object& Any) const {
    if (!Any.GetIsReplicated()) return false;
    if (!Any.GetOuter()) return SeesActor(*Any.GetActor());

    const ObjectState& State = StateOf(Any);
    if (!Sees(*Any.GetOuter()) || !Includes(State.Audience, Any)) return false;
    return !State.Extras || !State.Extras->VisibleIf || State.Extras->VisibleIf(Viewer);
}

bool Sight::Holds(const Object& Any) const {
    if (StateOf(Any).StaticOrdinal != 0) return Holds(*Any.GetActor());
    const bool ComesWithTheMap = !Any.GetOuter() && !Any.GetIsReplicated() && ActorStateOf(*Any.GetActor()).Placement;
    return ComesWithTheMap || Sees(Any);
}

bool Sight::MayRead(const Object& Owner, const MemberInfo& Member) const {
    return Includes(Member.Audience, Owner) && (!Member.VisibleIf || Member.VisibleIf(Owner, Viewer));
}

bool Sight::SeesActor(const Actor& Target) const {
    const ActorState& State = ActorStateOf(Target);
    if (State.Phase <= ActorPhase::Registered || State.OffTheNet) return false;
    if (State.VisibleByDefault && !State.OnlyRelevantToOwner && !State.Extras) return true;
    if (&Target == &Viewer || &Target == Viewer.GetPlayerState() || Cast<GameStateBase>(&Target)) return true;

    if (State.Extras) {
        for (const auto& [Player, Visible] : State.Extras->VisibleTo) {
            if (Player.Resolve() == &Viewer) return Visible;
        }
    }
    return Owns(Target) || (State.VisibleByDefault && !State.OnlyRelevantToOwner);
}

bool Sight::Includes(rep::Audience Audience, const Object& Any) const {
    const auto Controls = [&] { return Owns(Any) && Lifecycle::IsAutonomous(*Any.GetActor()); };
    switch (Audience) {
    case rep::OwnerOnly: return Owns(Any);
    case rep::SkipOwner: return !Owns(Any);
    case rep::SimulatedOnly: return !Controls();
    case rep::AutonomousOnly: return Controls();
    case rep::Everyone: break;
    }
    return true;
}

void InitialValues::Follow(const Sight& Player) {
    const World& Home = *Player.GetViewer().GetWorld();
    const std::vector<const Class*> Concerned = ClassesWithInitialValues(Home.GetClasses());
    if (Concerned.empty()) return;

    std::erase_if(Kept, [&](const auto& Entry) {
        const Object* Each = Home.FindObject(Entry.first);
        return !Each || !Player.Sees(*Each) || Each->GetActor()->GetId() != Entry.second.Host;
    });
    for (const Object* Each : StateOf(Home).Objects.GetAll()) {
        if (std::ranges::find(Concerned, &Each->GetClass()) == Concerned.end() || !Player.Sees(*Each)) continue;
        const auto Members = Each->GetClass().GetMembers();
        const auto [Entry, IsNew] = Kept.try_emplace(Each->GetId(), Arrival{Each->GetActor()->GetId(), {}});
        Entry->second.Values.resize(Members.size());
        for (const MemberInfo& Member : Members) {
            Box& Value = Entry->second.Values[Member.Index];
            if (FollowsWrites(Player, *Each, Member)) {
                Value.reset(); // Losing the owner's right leaves the default.
            } else if (Member.Initial && IsNew) {
                Value = Clone(*Member.ValueType, Member.In(*Each));
            }
        }
    }
}

const void* InitialValues::Find(const Sight& Player, const Object& Owner, const MemberInfo& Member) const {
    const auto Entry = Kept.find(Owner.GetId());
    if (Entry == Kept.end() || FollowsWrites(Player, Owner, Member)) return Member.In(Owner);
    return Entry->second.Values[Member.Index].get();
}

} // namespace troupe::detail
