#include "login/peers.h"

#include <algorithm>

namespace troupe::detail {

namespace {

/// A closed connection delivers nothing, but still reads its peer's answer.
struct Nobody final : net::Connection::Receiver {
    void OnFrame(net::ByteSpan /*Frame*/) override {}
    void OnMessage(net::ByteSpan /*Message*/) override {}
};

} // namespace

void Peers::Poll(Seconds Now, const Acceptor& Accept) {
    Wire->Poll(Now, [&](const net::TransportEvent& Event) {
        using enum net::TransportEvent::Kind;
        const auto Found = Entries.find(Event.Peer);
        if (Found == Entries.end()) {
            if (Event.What == Connected) Admit(Event.Peer, Now, Accept);
            return;
        }
        Entry& Known = Found->second;
        if (Event.What == Received) {
            Nobody Absent;
            Known.Link->Receive(Event.Packet, Now, Known.User ? *Known.User : Absent);
        } else if (Event.What == Disconnected) {
            Known.Gone = true;
            Known.Link->Close({net::CloseReason::Lost, "The connection was lost."});
        }
    });
}

void Peers::Admit(net::PeerId Peer, Seconds Now, const Acceptor& Accept) {
    auto Link = std::make_unique<net::Connection>(*Wire, Peer, Now, Options);
    net::Connection::Receiver* User = Accept ? Accept(Peer, *Link) : nullptr;
    if (!User) return Wire->Drop(Peer);

    Entry& Added = Entries[Peer] = {std::move(Link), User, Wire->GetPeerEndpoint(Peer).Host, ++Arrivals};
    if (IsCrowding(Added.Address)) {
        Expel(Peer, Added, net::CloseReason::Exceeded("too many connections from one address", "ConnectionsPerAddress"),
              Now);
    } else {
        MakeRoom(Now);
    }
}

/// Connections that linger count too, since they hold places.
bool Peers::IsCrowding(const std::string& Address) const {
    const auto IsFromThere = [&Address](const auto& Each) {
        return !Each.second.Gone && Each.second.Address == Address;
    };
    return !Address.starts_with("127.") &&
           std::ranges::count_if(Entries, IsFromThere) > Options.Limits.ConnectionsPerAddress;
}

void Peers::MakeRoom(Seconds Now) {
    std::size_t Present = 0;
    int Strangers = 0;
    std::pair<const net::PeerId, Entry>* Oldest = nullptr;
    for (auto& Each : Entries) {
        const Entry& Known = Each.second;
        if (Known.Gone) continue;
        ++Present;
        if (!Known.IsStranger && Known.User) continue;
        ++Strangers;
        if (!Oldest || Known.Arrival < Oldest->second.Arrival) Oldest = &Each;
    }
    if (Present <= Capacity || Strangers <= Options.Limits.Handshakes) return;
    Expel(Oldest->first, Oldest->second, net::CloseReason::Exceeded("too many unfinished logins", "Handshakes"), Now);
}

/// Gives the reason once and frees the place at once: lingering would let a flood hold on to it.
void Peers::Expel(net::PeerId Peer, Entry& Known, net::CloseReason Why, Seconds Now) {
    Known.Link->Close(std::move(Why));
    Known.Link->Flush(Now);
    Known.Gone = true;
    Wire->Drop(Peer);
}

void Peers::Flush(Seconds Now) {
    for (auto& [Peer, Each] : Entries) {
        if (!Each.User && !Each.Gone) Each.Link->Flush(Now);
    }
    // Before any Drop, which could discard a last packet.
    Wire->Flush(Now);
    const std::size_t Dropped = std::erase_if(Entries, [this](const auto& Pair) {
        const Entry& Each = Pair.second;
        const bool Done = !Each.User && (Each.Gone || Each.Link->IsFinished());
        if (Done) Wire->Drop(Pair.first);
        return Done;
    });
    if (Dropped > 0) Wire->Flush(Now);
}

} // namespace troupe::detail
