#pragma once

#include "wire/connection.h"

#include <functional>
#include <map>
#include <memory>

namespace troupe::detail {

/// A transport and its connections. It outlives the session that used it, until the peers know why that ended.
class Peers {
public:
    /// Takes on a new connection, until Release; null refuses it.
    using Acceptor = std::function<net::Connection::Receiver*(net::PeerId, net::Connection&)>;

    explicit Peers(std::unique_ptr<net::Transport> InWire) : Wire{std::move(InWire)} {}

    void Poll(Seconds Now, const Acceptor& Accept = {});
    /// Takes back a closed connection, which it then flushes and drops.
    void Release(net::PeerId Peer) { Entries.at(Peer).User = nullptr; }
    /// Flushes the released connections and the transport. The others are for their users to flush.
    void Flush(Seconds Now);

    bool IsEmpty() const { return Entries.empty(); }
    const net::Transport& GetTransport() const { return *Wire; }

private:
    struct Entry {
        std::unique_ptr<net::Connection> Link;
        net::Connection::Receiver* User = nullptr;
        bool Gone = false;
    };

    void Admit(net::PeerId Peer, Seconds Now, const Acceptor& Accept);

    std::unique_ptr<net::Transport> Wire;
    std::map<net::PeerId, Entry> Entries;
};

} // namespace troupe::detail
