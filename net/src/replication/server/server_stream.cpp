#include "replication/server/server_stream.h"

#include "world/world_state.h"

#include <algorithm>
#include <cmath>

namespace troupe::net {

namespace {
constexpr Seconds TimeSampleInterval{0.2};
} // namespace

ServerStream::ServerStream(std::shared_ptr<StreamSource> InSource, Connection& InLink, Viewer InPlayer)
    : Player{std::move(InPlayer)}, Source{std::move(InSource)}, Link{InLink},
      Plan{Source->Layouts, Player, View, Calls} {}

ServerStream::~ServerStream() {
    if (Source->OnStreamGone) Source->OnStreamGone(*this);
}

void ServerStream::QueueCall(std::shared_ptr<const CallData> Data) {
    if (IsOpen() && !Calls.Add(std::move(Data))) {
        Link.Close({CloseCode::TooSlow, "the client could not keep up with the server's reliable calls"});
    }
}

const ServerStream::SentFrame* ServerStream::FindSent(FrameNumber Number) const {
    const SentFrame& Slot = Sent[Number % Sent.size()];
    return Number != 0 && Slot.Number == Number ? &Slot : nullptr;
}

void ServerStream::TakeAcks() {
    const FrameAcks Acks = Link.GetFrameAcks();
    const std::uint64_t Delivered = Link.GetMessagesDelivered();
    if (Acks.Newest == NewestAcked && Delivered == KnownDelivered) return;
    KnownDelivered = Delivered;

    if (const SentFrame* Frame = Acks.Newest > NewestAcked ? FindSent(Acks.Newest) : nullptr) {
        Pace.OnFrameAcknowledged();
        AckedTick = Frame->Tick;
        HasEssentials |= Frame->HadEssentials;
        Calls.Acknowledge(Frame->LastSequence);
    }
    NewestAcked = Acks.Newest;
    if (CallBulk != 0 && CallBulk <= Delivered) {
        Calls.Acknowledge(CallBulkSequence);
        CallBulk = 0;
    }
    const auto TickOf = [this](FrameNumber Number) { return FindSent(Number) ? FindSent(Number)->Tick : NoBaseline; };
    View.TakeAcks(Acks, TickOf, Delivered);
}

void ServerStream::Send(Seconds Now) {
    if (!IsOpen()) {
        Link.Flush(Now);
        return;
    }
    TakeAcks();
    const TickNumber Tick = Source->Committed;
    Calls.Prepare(Player, !Source->Home, Tick);
    const Allowance Room = Pace.Begin(Now, Player.BytesPerSecond, Link, LastBulk > KnownDelivered);
    FramePlan::Context Occasion{Source->Home, Tick, Room, !HasEssentials, CallBulk != 0};
    Plan.Make(Occasion);
    WriteFrame(Now);
    if (Out.GetBytes().size() > Connection::MaxFrameParts * Connection::FramePartSize) {
        // Records are chosen by priority but written by id, which can leave them far fewer shapes to share.
        Occasion.CountsOnSharedShapes = false;
        Plan.Make(Occasion);
        WriteFrame(Now);
    }
    std::erase_if(Calls.Unreliable, [Tick](const QueuedCall& Call) { return Call.Data->Tick <= Tick; });

    const std::size_t FrameSize = SendFrame(Now);
    if (!Plan.Bulk.IsEmpty()) SendBulk();
    Pace.SpendOnMessages(Link.Flush(Now, Pace.SpendOnFrame(FrameSize)));
}

void ServerStream::SendBulk() {
    Out.Clear();
    WriteEpoch(Out, Source->Current, true);
    Out.WriteNumber(Source->Committed, TickOrder);
    WriteBody(Plan.Bulk);
    LastBulk = Link.SendMessage(Out.CopyBytes());
    LastBulkTick = Source->Committed;
    for (Pending* Entry : Plan.Bulk.Entries) {
        Entry->Bulk = LastBulk;
        Entry->BulkTick = LastBulkTick;
        Entry->MayHold = true;
        Entry->WaitingSince = LastBulkTick + 1;
    }
    if (Plan.Bulk.LastSequence != 0) {
        CallBulk = LastBulk;
        CallBulkSequence = Plan.Bulk.LastSequence;
    }
}

bool ServerStream::IsPlanComplete() { return Source->Home && Plan.Frame.Entries.size() == View.GetPending().size(); }

bool ServerStream::IsTimeDue(Seconds Now) const {
    if (!Source->Home) return false;
    return !HasEssentials || Now - TimeSentAt >= TimeSampleInterval || detail::StateOf(*Source->Home).TimedActors > 0;
}

void ServerStream::WriteFrame(Seconds Now) {
    Out.Clear();
    WriteEpoch(Out, Source->Current, false);
    Out.WriteNumber(Source->Committed, TickOrder);
    Out.WriteBool(IsPlanComplete());
    Out.WriteBool(IsTimeDue(Now));
    if (IsTimeDue(Now)) {
        Out.WriteNumber(static_cast<std::uint64_t>(std::llround(Source->Home->GetTime().count() * 1000)), 16);
    }
    WriteBody(Plan.Frame);
}

/// Sends what WriteFrame wrote, unless there is nothing to say.
std::size_t ServerStream::SendFrame(Seconds Now) {
    const bool Complete = IsPlanComplete();
    const bool WasComplete = std::exchange(KnownComplete, Complete);
    const bool BulkNeedsAFrame = AckedTick < LastBulkTick || !Plan.Bulk.IsEmpty();
    const bool EndsLag = Complete && (!WasComplete || NewestAcked < MustReach);
    if (Plan.Frame.IsEmpty() && !BulkNeedsAFrame && !EndsLag && !Link.WantsKeepAlive(Now)) return 0;

    const FrameNumber Number = Link.SendFrame(Out.GetBytes());
    Sent[Number % Sent.size()] = {Number, Source->Committed, Plan.Frame.LastSequence, Plan.HasEssentials};
    for (Pending* Entry : Plan.Frame.Entries) {
        Entry->NoteSent(Number);
        Entry->MayHold = true;
        Entry->WaitingSince = Source->Committed + 1;
    }
    if (IsTimeDue(Now)) TimeSentAt = Now;
    if (Complete && !WasComplete) MustReach = Number;
    return Out.GetBytes().size();
}

template <class Writer>
void ServerStream::WriteList(std::span<Pending* const> Entries, bool Leaving, const Writer& Write) {
    const auto Belongs = [Leaving](const Pending* Entry) { return (Entry->Source == nullptr) == Leaving; };
    Out.WriteNumber(static_cast<std::uint64_t>(std::ranges::count_if(Entries, Belongs)));
    std::uint64_t Previous = 0;
    for (Pending* Entry : Entries) {
        if (!Belongs(Entry)) continue;
        Out.WriteNumber(ToNumber(Entry->Id) - std::exchange(Previous, ToNumber(Entry->Id)) - 1, IdStepOrder);
        Write(*Entry);
    }
}

void ServerStream::WriteBody(Body& Content) {
    if (!std::ranges::is_sorted(Content.Entries)) std::ranges::sort(Content.Entries);
    // Farewells go first, so that a part which has since moved on ends up in its new actor.
    WriteList(Content.Entries, true, [this](const Pending& Entry) {
        const Farewell& Last = View.GetFarewell(Entry.Id);
        Out.Write(static_cast<std::uint64_t>(Last.Reason), LeaveBits);
        Last.LastState.WriteSized(Out);
    });
    ShapeBook Shapes{Source->Committed};
    WriteList(Content.Entries, false, [&](const Pending& Entry) {
        Shapes.Write(Out, Entry.Record->Shape);
        Entry.Record->Payload.WriteTo(Out);
    });
    std::vector<const WireCall*> InOrder;
    InOrder.reserve(Content.Calls.size());
    for (const auto& [Order, Call] : Content.Calls) InOrder.push_back(&Call);
    WriteCalls(Out, InOrder);
    for (const auto& [Host, Kept] : Content.Remains) {
        Out.WriteBool(true);
        Out.WriteNumber(ToNumber(Host), IdOrder);
        Kept.WriteSized(Out);
    }
    Out.WriteBool(false);
}

} // namespace troupe::net
