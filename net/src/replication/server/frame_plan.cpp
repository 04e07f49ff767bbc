#include "replication/server/frame_plan.h"

#include "actors/lifecycle.h"

#include <algorithm>

namespace troupe::net {

using namespace detail;

namespace {

/// About what stands before a record. Frames stay far enough below the lane's limit for a worse case.
constexpr std::size_t RecordOverhead = 6;
constexpr std::size_t FarewellOverhead = 24;

/// Past this many actors that found no room, the rest are not looked at.
constexpr std::size_t MaxMisses = 64;

void MoveInto(Body& To, Body& From) {
    To.Entries.insert(To.Entries.end(), From.Entries.begin(), From.Entries.end());
    To.Remains.merge(From.Remains);
    To.Calls.merge(From.Calls);
    To.LastSequence = std::max(To.LastSequence, From.LastSequence);
    To.Length += From.Length;
}

} // namespace

void Body::Clear() {
    Entries.clear();
    Remains.clear();
    Calls.clear();
    LastSequence = Length = 0;
}

void FramePlan::Make(const Context& InNow) {
    Now = InNow;
    Reset();
    HasEssentials = !Now.Home || !Now.NeedsEssentials || PlaceEssentials();
    if (!HasEssentials) return;
    // A bulk could overtake the frames that have the essentials.
    BulkMayStart = !Now.Home || !Now.NeedsEssentials;
    PlaceReliableCalls();
    if (!Now.Home) return;
    PlaceUnreliableCalls();
    PlaceState();
}

void FramePlan::Reset() {
    Frame.Clear();
    Bulk.Clear();
    View.DropRecords();
    Shapes = ShapeBook{Now.Tick};
    for (Pending& Entry : View.GetPending()) {
        Entry.Placed = Place::Waiting;
        Entry.Length = 0;
    }
    NextCall = 0;
    StateHadATurn = false;
    BulkMayStart = true;
    Pins.clear();
    for (std::size_t Index = 0; Index < Calls.Reliable.size(); ++Index) {
        if (!Calls.Reliable[Index].Departed) continue;
        for (const ObjectId Host : FindPossibleHosts(Calls.Reliable[Index])) Pins[Host] = Index + 1;
    }
    Tied.clear();
    for (const Tie& Each : View.GetTies()) {
        Tied.emplace(Each.From, Each.To);
        Tied.emplace(Each.To, Each.From);
    }
}

/// The actors in which the client may hold a call's target: its last one, and those that it is not known to have left.
std::vector<ObjectId> FramePlan::FindPossibleHosts(const QueuedCall& Call) const {
    std::vector<ObjectId> Hosts{Call.Host};
    for (const Tie& Each : View.GetTies()) {
        if (Each.Moved == Call.Data->Target) Hosts.push_back(Each.From);
    }
    return Hosts;
}

bool FramePlan::PlaceEssentials() {
    StartUnit();
    for (const Ref<Actor>& Each : Player.Essentials) {
        if (Each) Current.ToVisit.push_back(Each->GetId());
    }
    return CompleteUnit() && PlaceUnit(Urgency::Forced, true) == Place::InFrame;
}

void FramePlan::PlaceReliableCalls() {
    while (NextCall < Calls.Reliable.size()) {
        StartUnit();
        if (!AddCallsUpTo(NextCall + 1) || !CompleteUnit()) return;
        if (PlaceUnit(Urgency::Forced, true) != Place::InFrame) return;
    }
}

void FramePlan::PlaceUnreliableCalls() {
    for (const QueuedCall& Call : Calls.Unreliable) {
        if (Call.Data->Tick > Now.Tick) return;
        StartUnit();
        AddCall(Call);
        if (CompleteUnit()) PlaceUnit(Urgency::Forced, false);
    }
}

void FramePlan::PlaceState() {
    if (Now.Room.Budget == 0) return;
    if (Pending* Focus = Player.Focus ? View.Find(Player.Focus->GetId()) : nullptr) PlaceActor(*Focus);
    // Another actor gets a turn even if the focus took the whole budget.
    StateHadATurn = false;

    ByWaiting.clear();
    for (Pending& Entry : View.GetPending()) {
        if (Entry.Bulk == 0 && Entry.Placed == Place::Waiting) ByWaiting.push_back(&Entry);
    }
    if (!WouldAllFit()) std::ranges::stable_sort(ByWaiting, {}, &Pending::WaitingSince);
    std::size_t Misses = 0;
    for (Pending* Entry : ByWaiting) {
        if (!PlaceActor(*Entry) && ++Misses == MaxMisses) return;
    }
}

bool FramePlan::WouldAllFit() {
    const std::size_t Room = std::min(Now.Room.Frame, Now.Room.Budget);
    std::size_t Length = Frame.Length;
    return std::ranges::all_of(ByWaiting, [&](Pending* Entry) { return (Length += LengthOf(*Entry)) <= Room; });
}

/// False if it could have gone, but found no room.
bool FramePlan::PlaceActor(Pending& Entry) {
    if (Entry.Placed != Place::Waiting) return true;
    if (IsAlone(Entry)) {
        const std::size_t Length = LengthOf(Entry);
        Entry.Placed = Choose(Length, Urgency::WithinBudget, true, Entry.IsArrival());
        if (Entry.Placed == Place::Waiting) return false;
        Body& Chosen = Entry.Placed == Place::InFrame ? Frame : Bulk;
        Chosen.Entries.push_back(&Entry);
        Chosen.Length += Length;
        return true;
    }
    StartUnit();
    Current.ToVisit.push_back(Entry.Id);
    return !CompleteUnit() || PlaceUnit(Urgency::WithinBudget, true) != Place::Waiting;
}

/// Most actors are a unit by themselves, which takes no search.
bool FramePlan::IsAlone(const Pending& Entry) const {
    if (Entry.Bulk != 0 || !Entry.Source) return false;
    if ((!Pins.empty() && Pins.contains(Entry.Id)) || (!Tied.empty() && Tied.contains(Entry.Id))) return false;
    const Replica& Source = *Entry.Source;
    if (std::exchange(Source.LinksSeenAt, Now.Tick) != Now.Tick) {
        const auto& Extras = ActorStateOf(*Source.Live).Extras;
        Source.HasLinks = (Extras && !Extras->Partners.empty()) || Lifecycle::GetNetPrerequisite(*Source.Live);
    }
    return !Source.HasLinks;
}

void FramePlan::StartUnit() {
    Current.Clear();
    Current.ToVisit.clear();
    Current.Visited.clear();
    Current.CallsEnd = NextCall;
    Current.LeansOnFrame = false;
}

bool FramePlan::CompleteUnit() {
    while (!Current.ToVisit.empty()) {
        const ObjectId Id = Current.ToVisit.back();
        Current.ToVisit.pop_back();
        if (Current.Visited.insert(Id).second && !Visit(Id)) return false;
    }
    return true;
}

bool FramePlan::Visit(ObjectId Id) {
    Pending* Entry = View.Find(Id);
    if (Entry) {
        if (Entry->Placed == Place::InFrame) return Current.LeansOnFrame = true;
        const bool LeavesLater = !Entry->Source && Entry->Since > Now.Tick;
        if (Entry->Bulk != 0 || Entry->Placed == Place::InBulk || LeavesLater) return false;
        if (const auto Pin = Pins.find(Id); Pin != Pins.end() && !AddCallsUpTo(Pin->second)) return false;
        Current.Entries.push_back(Entry);
        Current.Length += LengthOf(*Entry);
    }
    // Links hold through actors that are settled or unseen.
    for (auto [Link, End] = Tied.equal_range(Id); Link != End; ++Link) Current.ToVisit.push_back(Link->second);
    const Actor* Live = Now.Home ? Cast<Actor>(Now.Home->FindObject(Id)) : nullptr;
    if (!Live) return true;
    if (const auto& Extras = ActorStateOf(*Live).Extras) {
        for (const AnyRef& Partner : Extras->Partners) {
            if (Partner.Resolve()) Current.ToVisit.push_back(Partner.Resolve()->GetId());
        }
    }
    if (const Actor* Prerequisite = Entry ? Lifecycle::GetNetPrerequisite(*Live) : nullptr) {
        const Pending* Needed = View.Find(Prerequisite->GetId());
        if (Needed && Needed->IsArrival()) Current.ToVisit.push_back(Needed->Id);
    }
    return true;
}

bool FramePlan::AddCallsUpTo(std::size_t End) {
    Current.LeansOnFrame |= NextCall > 0;
    for (; Current.CallsEnd < End; ++Current.CallsEnd) {
        const QueuedCall& Call = Calls.Reliable[Current.CallsEnd];
        if (Now.CallsAreInBulk || Call.Sequence == 0) return false;
        AddCall(Call);
    }
    return true;
}

void FramePlan::AddCall(const QueuedCall& Call) {
    const CallData& Data = *Call.Data;
    WireCall Made{Call.Sequence, Data.Target, Data.Rpc->Index, Data.Encoded};
    if (Now.Home && Data.Rpc->ValueType->HasReferences) {
        std::vector<const Object*> Mentioned;
        VisibleReferences References{Layouts, &Player, nullptr, &Mentioned};
        Made.Arguments = EncodeArguments(*Data.Rpc, Data.Arguments.get(), {Layouts.GetClasses(), &References});
        for (const Object* Each : Mentioned) {
            if (CanName(Player, *Each, Layouts.GetMap())) Current.ToVisit.push_back(Each->GetActor()->GetId());
        }
    }
    for (const ObjectId Host : FindPossibleHosts(Call)) Current.ToVisit.push_back(Host);
    Current.LastSequence = std::max(Current.LastSequence, Call.Sequence);
    Current.Length += Made.GetLength();
    Current.Calls.emplace(Data.Order, std::move(Made));

    if (!Call.Departed || Current.Remains.contains(Call.Host)) return;
    if (Frame.Remains.contains(Call.Host)) {
        Current.LeansOnFrame = true;
    } else {
        const Bits& Kept = Current.Remains[Call.Host] = Calls.EncodeRemains(Call.Host, Player, Now.Home);
        Current.Length += Kept.GetLength() + (3 * FarewellOverhead);
    }
}

Place FramePlan::PlaceUnit(Urgency How, bool MayGoInBulk) {
    const bool IsArrival = std::ranges::any_of(Current.Entries, &Pending::IsArrival);
    const Place Chosen = Choose(Current.Length, How, MayGoInBulk && !Current.LeansOnFrame, IsArrival);
    if (Chosen == Place::Waiting) return Chosen;
    for (Pending* Entry : Current.Entries) Entry->Placed = Chosen;
    if (Chosen == Place::InFrame) {
        NextCall = Current.CallsEnd;
    } else if (Current.CallsEnd > NextCall) {
        Now.CallsAreInBulk = true;
    }
    MoveInto(Chosen == Place::InFrame ? Frame : Bulk, Current);
    return Chosen;
}

Place FramePlan::Choose(std::size_t Length, Urgency How, bool MayGoInBulk, bool IsArrival) {
    MayGoInBulk = MayGoInBulk && BulkMayStart;
    const bool Fits = Frame.Length + Length <= Now.Room.Frame;
    if (How == Urgency::Forced) {
        if (Fits) return Place::InFrame;
        return MayGoInBulk ? Place::InBulk : Place::Waiting;
    }
    const bool Affordable = !std::exchange(StateHadATurn, true) || Frame.Length < Now.Room.Budget;
    if (Fits && Affordable) return Place::InFrame;
    // An update that only the budget holds back is better sent fresh in a later frame.
    const bool BelongsInBulk = Affordable || IsArrival || Length > Now.Room.Frame / 2;
    return MayGoInBulk && BelongsInBulk && Bulk.Length < Now.Room.Bulk ? Place::InBulk : Place::Waiting;
}

std::size_t FramePlan::LengthOf(Pending& Entry) {
    if (Entry.Length != 0) return Entry.Length;
    std::size_t Length = 0;
    if (Entry.Source) {
        Entry.Record = &View.Encode(Entry);
        if (!Now.CountsOnSharedShapes) Shapes = ShapeBook{Now.Tick};
        Length = RecordOverhead + Shapes.Measure(Entry.Record->Shape) + Entry.Record->Payload.GetLength();
    } else {
        Length = FarewellOverhead + View.GetFarewell(Entry.Id).LastState.GetLength();
    }
    return Entry.Length = static_cast<std::uint32_t>(std::min<std::size_t>(Length, UINT32_MAX));
}

} // namespace troupe::net
