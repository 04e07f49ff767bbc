#include "measure.h"
#include "workload.h"

// The one file of the samples that looks below the public API: the floor is what the sockets cost without Troupe.
#include "transport/enet_network.h"

using namespace troupe;
using namespace troupe::net;

namespace crowd {

namespace {

/// A transport that sends each of its peers one small packet a tick, and drops what it reads.
class Chatter {
public:
    explicit Chatter(std::unique_ptr<Transport> InLink) : Link{std::move(InLink)} {}

    void Tick() {
        Now += TickLength;
        Link->Poll(Now, [this](const TransportEvent& Event) {
            if (Event.What == TransportEvent::Kind::Connected) Peers.push_back(Event.Peer);
            if (Event.What == TransportEvent::Kind::Received) ++Received;
        });
        for (const PeerId Peer : Peers) Link->Send(Peer, Packet);
        Link->Flush(Now);
    }

    std::uint16_t GetPort() const { return Link->GetLocalEndpoint().Port; }
    bool HasHeard() const { return Received > 0; }

private:
    std::unique_ptr<Transport> Link;
    std::vector<PeerId> Peers;
    Bytes Packet = Bytes(32);
    Seconds Now{0};
    std::size_t Received = 0;
};

} // namespace

Cost MeasureFloor(const Plan& Size) {
    const std::shared_ptr<Network> Sockets = MakeEnetNetwork();
    const auto Count = static_cast<std::size_t>(Size.Clients);
    std::vector<Chatter> Remote;
    const Worker Clients{[&](std::uint64_t Asked) -> std::uint64_t {
        if (Remote.empty()) {
            const Endpoint Server{"127.0.0.1", static_cast<std::uint16_t>(Asked)};
            while (Remote.size() < Count) Remote.emplace_back(Require(Sockets->Connect(Server)));
        } else if (Asked == Tick) {
            for (Chatter& Each : Remote) Each.Tick();
        }
        return static_cast<std::uint64_t>(std::ranges::count_if(Remote, &Chatter::HasHeard));
    }};

    Chatter Server{Require(Sockets->Listen({"127.0.0.1", 0}, Count))};
    Clients.Ask(Server.GetPort());
    WarmUp(Size, Clients, [&] { Server.Tick(); });
    return {TimeTicks(Size, Clients, [] {}, [&] { Server.Tick(); })};
}

} // namespace crowd
