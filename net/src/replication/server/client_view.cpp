#include "replication/server/client_view.h"

#include <algorithm>
#include <bit>

namespace troupe::net {

namespace {

/// Clients on different links have different baselines, but few distinct ones.
constexpr std::size_t MaxSharedRecords = 16;

/// Acknowledgements of what was sent before no longer say anything about the entry.
void Restart(Pending& Entry, const Replica* Source, TickNumber Now) {
    Entry.Source = Source;
    Entry.Baseline = Entry.BulkTick = NoBaseline;
    Entry.Since = Entry.ChangedAt = Now;
    Entry.LastFrame = Entry.RunStart = Entry.FrameMask = 0;
}

} // namespace

void Pending::NoteSent(FrameNumber Frame) {
    const FrameNumber Gap = Frame - LastFrame;
    FrameMask = (Gap < 64 ? FrameMask << Gap : 0) | 1U;
    if (Gap != 1 || LastFrame == 0) RunStart = Frame;
    LastFrame = Frame;
}

FrameNumber Pending::NewestIn(const FrameAcks& Acks) const {
    if (LastFrame == 0) return 0;
    if (Acks.Newest >= RunStart && Acks.Newest <= LastFrame) return Acks.Newest;
    const FrameNumber Top = std::min(LastFrame, Acks.Newest);
    if (LastFrame - Top >= 64 || Acks.Newest - Top >= 64) return 0;
    const std::uint64_t Both = (FrameMask >> (LastFrame - Top)) & (Acks.Mask >> (Acks.Newest - Top));
    return Both == 0 ? 0 : Top - static_cast<FrameNumber>(std::countr_zero(Both));
}

Pending* ClientView::Find(ObjectId Id) {
    const auto Found = std::ranges::lower_bound(Unsettled, Id, {}, &Pending::Id);
    return Found != Unsettled.end() && Found->Id == Id ? &*Found : nullptr;
}

Pending& ClientView::FindOrAdd(const Replica& Source, TickNumber Now, bool Held) {
    const ObjectId Id = Source.Id;
    // Changes are taken in order of id, so most entries go at the end.
    const bool Last = Unsettled.empty() || Unsettled.back().Id < Id;
    const auto At = Last ? Unsettled.end() : std::ranges::lower_bound(Unsettled, Id, {}, &Pending::Id);
    if (At != Unsettled.end() && At->Id == Id) return *At;
    return *Unsettled.insert(At,
                             {.Id = Id, .Source = &Source, .Baseline = Now - 1, .WaitingSince = Now, .MayHold = Held});
}

void ClientView::Arrive(const Replica& Source, TickNumber Now) {
    Restart(FindOrAdd(Source, Now, false), &Source, Now);
    Farewells.erase(Source.Id);
}

void ClientView::Touch(const Replica& Source, TickNumber Now) { FindOrAdd(Source, Now, true).ChangedAt = Now; }

void ClientView::Depart(const Replica& Source, Leave Reason, TickNumber Now) {
    Pending& Entry = FindOrAdd(Source, Now, true);
    const ObjectId Id = Entry.Id;
    if (!Entry.MayHold) {
        Forget(Id);
        return;
    }
    // A farewell is sent only after the bulk that has the actor.
    const TickNumber Baseline = std::max(Entry.Baseline, Entry.BulkTick);
    Farewell& Last = Farewells[Id] = {Reason, {}};
    if (Reason != Leave::Hidden) {
        Last.LastState = EncodeAgainst(Source, FindPersonal(Source), Baseline, RecordEncoder::Differences::None).Join();
    }
    Personal.erase(Id);
    Restart(Entry, nullptr, Now);
    if (const auto& Extras = detail::ActorStateOf(*Source.Live).Extras) {
        for (const detail::AnyRef& Partner : Extras->Partners) {
            if (Partner.Resolve()) Ties.push_back({ObjectId::None, Id, Partner.Resolve()->GetId(), Now});
        }
    }
}

void ClientView::Forget(ObjectId Id) {
    Personal.erase(Id);
    Farewells.erase(Id);
    if (const Pending* Entry = Find(Id)) Unsettled.erase(Unsettled.begin() + (Entry - Unsettled.data()));
}

void ClientView::ForgetAllButFarewells() {
    std::erase_if(Unsettled, [](const Pending& Entry) { return Entry.Source != nullptr; });
    Personal.clear();
}

void ClientView::NoteMove(ObjectId Moved, ObjectId From, ObjectId To, TickNumber Now) {
    // The part may travel on through actors that this client does not see, while it still holds it in the first.
    for (Tie& Each : Ties) {
        if (Each.Moved == Moved) Each.To = To;
    }
    Ties.push_back({Moved, From, To, Now});
}

void ClientView::TakeAcks(const FrameAcks& Acks, const std::function<TickNumber(FrameNumber)>& TickOf,
                          std::uint64_t MessagesDelivered) {
    const TickNumber NewestTick = TickOf(Acks.Newest);
    for (Pending& Entry : Unsettled) {
        if (const FrameNumber Frame = Entry.NewestIn(Acks)) {
            Entry.Baseline = std::max(Entry.Baseline, Frame == Acks.Newest ? NewestTick : TickOf(Frame));
        }
        if (Entry.Bulk != 0 && Entry.Bulk <= MessagesDelivered) {
            Entry.Baseline = std::max(Entry.Baseline, std::exchange(Entry.BulkTick, NoBaseline));
            Entry.Bulk = 0;
        }
    }
    std::erase_if(Unsettled, [this](const Pending& Entry) {
        const bool Settled = Entry.Bulk == 0 && Entry.Baseline >= Entry.ChangedAt;
        if (Settled) Settle(Entry);
        return Settled;
    });
}

void ClientView::DropSpentTies() {
    std::erase_if(Ties, [this](const Tie& Each) {
        const Pending* From = Find(Each.From);
        return !From || From->Baseline >= Each.Tick;
    });
}

void ClientView::Settle(const Pending& Entry) {
    if (!Entry.Source) Farewells.erase(Entry.Id);
    if (!Entry.Source || !Entry.Source->HasPersonal) return;
    const auto Own = Personal.find(Entry.Id);
    if (Own == Personal.end()) return;
    Own->second.Cells.Prune(Entry.Baseline);
    if (Own->second.IsEmpty()) Personal.erase(Own);
}

TickNumber ClientView::GetHorizon(ObjectId Id, TickNumber Now) {
    const Pending* Entry = Find(Id);
    return Entry ? std::max(Entry->Baseline, Entry->Since) : Now;
}

const PersonalState* ClientView::FindPersonal(const Replica& Source) const {
    const auto Own = Source.HasPersonal ? Personal.find(Source.Id) : Personal.end();
    return Own == Personal.end() ? nullptr : &Own->second;
}

EncodedRecord ClientView::EncodeAgainst(const Replica& Source, const PersonalState* Own, TickNumber Baseline,
                                        RecordEncoder::Differences Use) {
    const auto OwnCells = Own ? Own->Cells.GetCells() : std::span<const Cell>{};
    return Encoder.Encode(Source.Id, Source.Shared.Cells.GetCells(), OwnCells, Baseline, Use);
}

const EncodedRecord& ClientView::Encode(const Pending& Entry) {
    const Replica& Source = *Entry.Source;
    const PersonalState* Own = FindPersonal(Source);
    if (Own && std::max(Own->Cells.GetLastChange(), Source.Shared.Cells.GetLastHeaderChange()) > Entry.Baseline) {
        return Unshared.emplace_back(EncodeAgainst(Source, Own, Entry.Baseline));
    }
    for (const auto& [Baseline, Record] : Source.Records) {
        if (Baseline == Entry.Baseline) return Record;
    }
    if (Source.Records.size() == MaxSharedRecords) Source.Records.clear();
    return Source.Records.emplace_back(Entry.Baseline, EncodeAgainst(Source, nullptr, Entry.Baseline)).second;
}

} // namespace troupe::net
