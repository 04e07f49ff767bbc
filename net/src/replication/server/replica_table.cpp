#include "replication/server/replica_table.h"

#include "objects/member_marks.h"
#include "world/world_state.h"

#include <algorithm>

namespace troupe::net {

using namespace detail;
using Occasion = Projection::Occasion;

Replica* ReplicaTable::Find(ObjectId Id) {
    const auto Found = Replicas.find(Id);
    return Found == Replicas.end() ? nullptr : &Found->second;
}

void ReplicaTable::RemoveStream(ServerStream& Stream) {
    std::erase(Streams, &Stream);
    std::erase_if(Rechecks, [&Stream](const Recheck& Each) { return Each.second == &Stream; });
    for (auto& [Id, Each] : Replicas) std::erase(Each.Watchers, &Stream);
}

void ReplicaTable::Commit() {
    for (ServerStream* Stream : Streams) Stream->TakeAcks();

    Written.clear();
    for (const Ref<Object>& Each : std::exchange(StateOf(*Source.Home).Changes.Written, {})) {
        if (Each && Each->GetWorld() == Source.Home) Written.emplace_back(Each->GetActor()->GetId(), Each.Get());
    }
    std::ranges::stable_sort(Written, {}, &std::pair<ObjectId, Object*>::first);

    CommitStructure();
    CommitWrites();
    for (ServerStream* Stream : Streams) FollowViewer(*Stream);
    PollConditions();
    FindReferrersOfReturned();
    RecheckReferrers();

    for (const auto& [Host, Each] : Written) {
        WrittenMembers::Clear(*Each);
        StateOf(*Each).InJournal = false;
    }
    for (ServerStream* Stream : Streams) Stream->View.DropSpentTies();
    Source.Committed = Source.Home->GetServerTick();
}

void ReplicaTable::CommitStructure() {
    std::vector<Ref<Actor>> Changed = std::exchange(StateOf(*Source.Home).Changes.Restructured, {});
    std::erase_if(Changed, [this](const Ref<Actor>& Each) { return !Each || Each->GetWorld() != Source.Home; });
    std::ranges::sort(Changed, {}, [](const Ref<Actor>& Each) { return Each->GetId(); });
    for (const Ref<Actor>& Each : Changed) {
        ActorStateOf(*Each).Restructured = false;
        Restructure(*Each);
    }
}

void ReplicaTable::Restructure(const Actor& Live) {
    const ObjectId Id = Live.GetId();
    NoteChangeOf(Id, nullptr);
    if (!IsOnTheNet(Live)) {
        if (Has(Live)) Remove(Live, Leave::Hidden);
        return;
    }
    Replica& Each = Replicas[Id];
    Each.Id = Id;
    Each.Live = &Live;
    const std::uint64_t Before = Each.Shared.Cells.GetRevision();
    Project.UpdateShared(Each.Shared, Live, Now());
    if (Each.Shared.Cells.GetRevision() != Before) OnSharedChange(Each);
    if (Each.Shared.Polled) {
        Polled.insert(Id);
    } else {
        Polled.erase(Id);
    }
    ForgetMentions(Each);
    for (ServerStream* Stream : Streams) Review(Each, *Stream);
}

void ReplicaTable::CommitWrites() {
    for (auto Next = Written.begin(); Next != Written.end();) {
        const ObjectId Host = Next->first;
        Replica* Each = Find(Host);
        const std::uint64_t Before = Each ? Each->Shared.Cells.GetRevision() : 0;
        bool Personal = false;
        for (; Next != Written.end() && Next->first == Host; ++Next) {
            if (Each) Personal |= Project.UpdateShared(Each->Shared, *Next->second, Now());
        }
        if (Each && Each->Shared.Cells.GetRevision() != Before) OnSharedChange(*Each);
        if (!Personal) continue;
        ForgetMentions(*Each);
        for (ServerStream* Stream : Each->Watchers) {
            if (UpdatePersonal(*Each, *Stream, Occasion::Change) && Each->Shared.Polled) NoteChangeOf(Host, Stream);
        }
    }
}

void ReplicaTable::OnSharedChange(Replica& Each) {
    Each.Records.clear();
    for (ServerStream* Stream : Each.Watchers) Stream->View.Touch(Each, Now());
    if (!Each.Shared.Cells.IsWorthPruning()) return;
    TickNumber Horizon = Now();
    for (ServerStream* Stream : Each.Watchers) {
        Horizon = std::min(Horizon, Stream->View.GetHorizon(Each.Id, Now()));
    }
    Each.Shared.Cells.Prune(Horizon);
}

/// A new client, or one with another controller or other essentials, has its whole view worked out.
void ReplicaTable::FollowViewer(ServerStream& Stream) {
    const Viewer& Player = Stream.Player;
    const auto IdOf = [](const Ref<Actor>& Each) { return Each ? Each->GetId() : ObjectId::None; };
    std::vector<ObjectId>& Known = Stream.KnownAs;
    if (!Known.empty() && Known.front() == IdOf(Player.Owner) &&
        std::ranges::equal(std::span{Known}.subspan(1), Player.Essentials, {}, {}, IdOf)) {
        return;
    }
    Known = {IdOf(Player.Owner)};
    std::ranges::transform(Player.Essentials, std::back_inserter(Known), IdOf);
    for (auto& [Id, Each] : Replicas) Review(Each, Stream);
}

void ReplicaTable::PollConditions() {
    for (const ObjectId Id : Polled) {
        Replica& Each = Replicas.at(Id);
        for (ServerStream* Stream : Each.Watchers) {
            if (UpdatePersonal(Each, *Stream, Occasion::Change)) NoteChangeOf(Id, Stream);
        }
    }
    if (Polled.empty()) return;
    // A game's condition gives no warning before it hides the target of a call.
    for (ServerStream* Stream : Streams) {
        for (const Actor* Host : Stream->Calls.FindHostsUnder(Stream->Player, nullptr)) {
            if (Polled.contains(Host->GetId())) KeepRemains(*Stream, *Host);
        }
    }
}

void ReplicaTable::NoteChangeOf(ObjectId Target, ServerStream* Stream) {
    const auto Found = Referrers.find(Target);
    if (Found == Referrers.end()) return;
    for (const ObjectId Referrer : Found->second) Rechecks.emplace_back(Referrer, Stream);
}

/// Refs that read null are in no index, so this takes a search. Only a reconnection or a travel causes one.
void ReplicaTable::FindReferrersOfReturned() {
    if (Returned.empty()) return;
    for (const auto& [Id, Each] : Replicas) {
        if (!Each.Watchers.empty() && Project.RefersToAny(*Each.Live, Returned)) Rechecks.emplace_back(Id, nullptr);
    }
    Returned.clear();
}

void ReplicaTable::RecheckReferrers() {
    std::ranges::sort(Rechecks);
    Rechecks.erase(std::ranges::unique(Rechecks).begin(), Rechecks.end());
    for (const auto& [Id, Only] : Rechecks) {
        Replica* Each = Find(Id);
        if (!Each) continue;
        for (ServerStream* Stream : Each->Watchers) {
            if (!Only || Only == Stream) UpdatePersonal(*Each, *Stream, Occasion::Change);
        }
    }
    Rechecks.clear();
}

void ReplicaTable::Review(Replica& Each, ServerStream& Stream) {
    const auto At = std::ranges::lower_bound(Each.Watchers, &Stream);
    const bool Saw = At != Each.Watchers.end() && *At == &Stream;
    const bool Sees = CanSee(Stream.Player, *Each.Live);
    if (Sees && !Saw) {
        Each.Watchers.insert(At, &Stream);
        Stream.View.Arrive(Each, Now());
    } else if (Saw && !Sees) {
        Each.Watchers.erase(At);
        Stream.View.Depart(Each, Leave::Hidden, Now());
    }
    if (Sees) UpdatePersonal(Each, Stream, Occasion::Change);
}

bool ReplicaTable::UpdatePersonal(Replica& Each, ServerStream& Stream, Occasion Why) {
    const ObjectId Id = Each.Id;
    auto& Stored = Stream.View.Personal;
    const auto Found = Stored.find(Id);
    PersonalState Blank;
    PersonalState& Own = Found == Stored.end() ? Blank : Found->second;

    const std::uint64_t Before = Own.Cells.GetRevision();
    Project.UpdatePersonal(Own, *Each.Live, Stream.Player, Why, Now());
    for (const Object* Target : Project.GetMentioned()) {
        const ObjectId Host = Target->GetActor()->GetId();
        if (Host != Id && Each.Mentions.insert(Host).second) Referrers[Host].insert(Id);
    }
    const bool Changed = Own.Cells.GetRevision() != Before;
    if (Changed) Stream.View.Touch(Each, Now());
    if (Own.Cells.IsWorthPruning()) Own.Cells.Prune(Stream.View.GetHorizon(Id, Now()));
    Each.HasPersonal |= !Own.IsEmpty();
    if (!Blank.IsEmpty()) Stored.emplace(Id, std::move(Blank));
    return Changed;
}

void ReplicaTable::ForgetMentions(Replica& Each) {
    for (const ObjectId Target : std::exchange(Each.Mentions, {})) {
        const auto Found = Referrers.find(Target);
        Found->second.erase(Each.Id);
        if (Found->second.empty()) Referrers.erase(Found);
    }
}

void ReplicaTable::Remove(const Actor& Leaver, Leave Reason) {
    NoteChangeOf(Leaver.GetId(), nullptr);
    Replica* Each = Find(Leaver.GetId());
    if (!Each) return;
    if (Reason == Leave::Travel) {
        // Only a client that is owed calls hears any more of this world.
        std::erase_if(Each->Watchers, [&Leaver](ServerStream* Stream) {
            if (Stream->Calls.Reliable.empty()) Stream->View.Forget(Leaver.GetId());
            return Stream->Calls.Reliable.empty();
        });
    }
    if (!Each->Watchers.empty() && IsOnTheNet(Leaver)) Project.UpdateShared(Each->Shared, Leaver, Now());
    for (ServerStream* Stream : Each->Watchers) {
        const bool Sees = CanSee(Stream->Player, Leaver);
        if (Sees) UpdatePersonal(*Each, *Stream, Occasion::Farewell);
        Stream->View.Depart(*Each, Sees ? Reason : Leave::Hidden, Now());
    }
    ForgetMentions(*Each);
    Polled.erase(Leaver.GetId());
    Replicas.erase(Leaver.GetId());
}

void ReplicaTable::KeepRemains(ServerStream& Stream, const Actor& Host) {
    const Replica* Each = Find(Host.GetId());
    SharedState Shared = Each ? Each->Shared : SharedState{};
    const auto Found = Stream.View.Personal.find(Host.GetId());
    PersonalState Own = Found == Stream.View.Personal.end() ? PersonalState{} : Found->second;

    Project.UpdateShared(Shared, Host, Now());
    Project.UpdatePersonal(Own, Host, Stream.Player, Occasion::Farewell, Now());
    Stream.Calls.KeepRemains(Host.GetId(), Shared.Cells, Own.Cells);
}

} // namespace troupe::net
