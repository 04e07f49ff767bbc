#include "transport/simulated_link.h"

#include <algorithm>
#include <utility>

namespace troupe::net {
namespace {

/// A reordered packet is late by one to three times this, so that those of the next tick overtake it.
constexpr Seconds HoldBack{0.04};
constexpr Seconds LongestQueue{1};
/// Sums of ticks are inexact, and must not miss a latency that is a whole number of them.
constexpr Seconds Tolerance{1e-7};

} // namespace

SimulatedLink::SimulatedLink(std::unique_ptr<Transport> InInner, const LinkConditions& InConditions, std::uint64_t Seed,
                             Direction InOutgoing)
    : Inner{std::move(InInner)}, Conditions{InConditions}, Outgoing{InOutgoing},
      Incoming{InOutgoing == Direction::ToServer ? Direction::ToClient : Direction::ToServer} {
    Random Seeds{Seed};
    for (Lane& Each : Lanes) Each.Dice = Random{Seeds.Next()};
}

SimulatedLink::~SimulatedLink() {
    Observer = {};
    SendDue(LastTime, Seconds::max());
}

void SimulatedLink::DropNext(Direction Way, std::size_t Skip) {
    Lane& Chosen = LaneOf(Way);
    std::uint64_t Victim = Chosen.Counters.Packets + Skip;
    while (std::ranges::count(Chosen.Doomed, Victim) != 0) ++Victim;
    Chosen.Doomed.push_back(Victim);
}

bool SimulatedLink::IsIdle() const { return Unflushed.empty() && Lanes[0].Delayed.empty() && Lanes[1].Delayed.empty(); }

void SimulatedLink::Poll(Seconds Now, const Listener& Receive) {
    LastTime = Now;
    Inner->Poll(Now, [&](const TransportEvent& Event) {
        if (Event.What == TransportEvent::Kind::Connected) return Receive(Event);
        if (std::ranges::count(Leaving, Event.Peer) != 0) return;
        Admit(
            Incoming,
            {Event.Peer, {Event.Packet.begin(), Event.Packet.end()}, Event.What == TransportEvent::Kind::Disconnected},
            Now);
    });
    Release(Incoming, Now, [&Receive](const Parcel& Due) {
        Receive({Due.IsGoodbye ? TransportEvent::Kind::Disconnected : TransportEvent::Kind::Received, Due.Peer,
                 Due.Packet});
    });
}

void SimulatedLink::Send(PeerId Peer, ByteSpan Packet) {
    if (std::ranges::count(Leaving, Peer) == 0) Unflushed.push_back({Peer, {Packet.begin(), Packet.end()}});
}

void SimulatedLink::Flush(Seconds Now) {
    LastTime = Now;
    SendDue(Now, Now);
}

void SimulatedLink::Drop(PeerId Peer) {
    if (std::ranges::count(Leaving, Peer) != 0) return;
    std::erase_if(LaneOf(Incoming).Delayed, [Peer](const auto& Entry) { return Entry.second.Peer == Peer; });
    Leaving.push_back(Peer);
    Unflushed.push_back({Peer, {}, true});
}

void SimulatedLink::SendDue(Seconds Now, Seconds Until) {
    for (Parcel& Each : std::exchange(Unflushed, {})) Admit(Outgoing, std::move(Each), Now);
    Release(Outgoing, Until, [this](const Parcel& Due) {
        if (!Due.IsGoodbye) return Inner->Send(Due.Peer, Due.Packet);
        Inner->Drop(Due.Peer);
        std::erase(Leaving, Due.Peer);
    });
    Inner->Flush(Now);
}

void SimulatedLink::Admit(Direction Way, Parcel Entering, Seconds Now) {
    auto& [Dice, Counters, Doomed, Delayed, BusyUntil] = LaneOf(Way);
    if (Entering.IsGoodbye) {
        const Seconds Last = Delayed.empty() ? Now : Delayed.rbegin()->first;
        Delayed.emplace(std::max(Last, Now + Conditions.Latency), std::move(Entering));
        return;
    }

    if (Observer) Observer(Way, Entering.Packet);
    const bool Chosen = std::erase(Doomed, Counters.Packets) != 0;
    ++Counters.Packets;
    Counters.Bytes += Entering.Packet.size();
    if (Dice.Chance(Conditions.Loss) || Chosen || BusyUntil > Now + LongestQueue) {
        ++Counters.Dropped;
        return;
    }
    if (Conditions.BytesPerSecond > 0) {
        const Seconds Passing{static_cast<double>(Entering.Packet.size()) / Conditions.BytesPerSecond};
        Now = BusyUntil = std::max(BusyUntil, Now) + Passing;
    }
    if (Dice.Chance(Conditions.Duplication)) Delayed.emplace(Now + PickDelay(Dice), Entering);
    Delayed.emplace(Now + PickDelay(Dice), std::move(Entering));
}

Seconds SimulatedLink::PickDelay(Random& Dice) const {
    const Seconds Delay = std::max(Seconds{0}, Conditions.Latency + (Conditions.Jitter * ((2 * Dice.Fraction()) - 1)));
    return Dice.Chance(Conditions.Reordering) ? Delay + (HoldBack * (1 + (2 * Dice.Fraction()))) : Delay;
}

void SimulatedLink::Release(Direction Way, Seconds Now, const std::function<void(const Parcel&)>& Deliver) {
    auto& Delayed = LaneOf(Way).Delayed;
    const auto CanPass = [this](const auto& Entry) { return !Entry.second.IsGoodbye || Conditions.Loss < 1; };
    // The search starts afresh each time, because Deliver may drop a peer and with it that peer's packets.
    while (true) {
        const auto Next = std::ranges::find_if(Delayed, CanPass);
        if (Next == Delayed.end() || Next->first - Tolerance > Now) return;
        Deliver(Delayed.extract(Next).mapped());
    }
}

} // namespace troupe::net
