#pragma once

#include "transport/transport.h"

#include <memory>
#include <string>

namespace troupe::net {

/// Machines that talk without sockets: what one flushes, the other gets at its next Poll, in order and without loss.
/// All of them run on one thread. Destroying a transport tells no peer, as when a process is killed.
class MemoryNetwork {
public:
    MemoryNetwork();

    /// The network as the machine with this address sees it; `127.0.0.1`, `localhost` and `0.0.0.0` mean itself.
    /// The result and its transports may outlive this object.
    std::shared_ptr<Network> AtHost(std::string Host);

    struct Switchboard;

private:
    std::shared_ptr<Switchboard> Board;
};

} // namespace troupe::net
