#include "login/peers.h"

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
        using Kind = net::TransportEvent::Kind;
        const auto Found = Entries.find(Event.Peer);
        if (Found == Entries.end()) {
            if (Event.What == Kind::Connected) Admit(Event.Peer, Now, Accept);
            return;
        }
        Entry& Known = Found->second;
        if (Event.What == Kind::Received) {
            Nobody Absent;
            Known.Link->Receive(Event.Packet, Now, Known.User ? *Known.User : Absent);
        } else if (Event.What == Kind::Disconnected) {
            Known.Gone = true;
            Known.Link->Close({net::CloseReason::Lost, "The connection was lost."});
        }
    });
}

void Peers::Admit(net::PeerId Peer, Seconds Now, const Acceptor& Accept) {
    auto Link = std::make_unique<net::Connection>(*Wire, Peer, Now);
    if (net::Connection::Receiver* User = Accept ? Accept(Peer, *Link) : nullptr) {
        Entries[Peer] = {std::move(Link), User};
    } else {
        Wire->Drop(Peer);
    }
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
