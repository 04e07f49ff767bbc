#pragma once

#include "transport/stations.h"

#include <chrono>
#include <thread>

namespace troupe::net::test {

/// A bare transport, and what it has reported.
struct Recorder {
    explicit Recorder(std::unique_ptr<Transport> InWire) : Wire{std::move(InWire)} {}

    Transport* operator->() const { return Wire.get(); }

    void Poll(Seconds Now = {}) {
        Wire->Poll(Now, [this](const TransportEvent& Event) {
            Events.push_back(Event.What);
            if (Event.What == TransportEvent::Kind::Connected) Peer = Event.Peer;
            if (Event.What == TransportEvent::Kind::Received)
                Packets.emplace_back(Event.Packet.begin(), Event.Packet.end());
            if (OnEvent) OnEvent(Event);
        });
    }

    bool IsConnected() const { return Peer != PeerId::None; }

    std::unique_ptr<Transport> Wire;
    PeerId Peer = PeerId::None; ///< The last one to connect.
    std::vector<TransportEvent::Kind> Events;
    std::vector<Bytes> Packets;
    Transport::Listener OnEvent;
};

/// Repeats `Attempt` in real time until it succeeds or the time is up.
inline bool Eventually(const std::function<bool()>& Attempt, Seconds Limit = Seconds{20}) {
    const auto End = std::chrono::steady_clock::now() + Limit;
    while (!Attempt()) {
        if (std::chrono::steady_clock::now() > End) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    return true;
}

} // namespace troupe::net::test
