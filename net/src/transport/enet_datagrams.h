#pragma once

#include "transport/transport.h"

#include <enet/enet.h>

#include <vector>

// Unsequenced packets need none of ENet's queues, which allocate twice for each and make a system call for each peer.
// These two write and read ENet's own datagrams for them. All else, such as the handshake, goes through ENet.
namespace troupe::net {

/// Gathers packets, and sends them all with one system call.
class EnetOutbox {
public:
    /// A packet shares the datagram of the one before it, if that is for the same peer and has room.
    void Add(ENetPeer& Peer, enet_uint8 Channel, ByteSpan Packet);
    void Flush(ENetSocket Socket);

private:
    struct Datagram {
        ENetAddress To{};
        std::size_t First = 0;
        std::size_t Size = 0;
    };

    Bytes Content;
    std::vector<Datagram> Datagrams;
    const ENetPeer* LastPeer = nullptr;
};

/// Takes packets out of the datagram that a host is receiving, and keeps them until ENet has returned.
class EnetInbox {
public:
    /// False, with nothing taken, unless a connected peer sent it and all of it is packets on `Channel`.
    bool Take(const ENetHost& Host, enet_uint8 Channel);

    /// Calls `Receive(Slot, Packet)` for each, in order.
    template <class Receiver>
    void Deliver(const Receiver& Receive) {
        while (Next < Packets.size()) {
            const Kept Each = Packets[Next++];
            Receive(Each.Slot, ByteSpan{Content}.subspan(Each.First, Each.Size));
        }
        Packets.clear();
        Content.clear();
        Next = 0;
    }

private:
    struct Kept {
        std::size_t Slot = 0;
        std::size_t First = 0;
        std::size_t Size = 0;
    };

    Bytes Content;
    std::vector<Kept> Packets;
    std::size_t Next = 0;
};

} // namespace troupe::net
