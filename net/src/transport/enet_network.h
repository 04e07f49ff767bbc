#pragma once

#include "transport/transport.h"

#include <memory>

namespace troupe::net {

/// Real UDP sockets on IPv4, through ENet. Its transports may outlive it. Destroying one tells no peer: Drop them
/// first. Listen and Connect block while they look up a host's name, but never for a numeric address.
std::shared_ptr<Network> MakeEnetNetwork();

} // namespace troupe::net
