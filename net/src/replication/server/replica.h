#pragma once

#include "replication/server/projection.h"

#include <set>
#include <utility>
#include <vector>

namespace troupe::net {

class ServerStream;

/// The server's record of one replicated actor.
struct Replica {
    const Actor* Live = nullptr;
    SharedState Shared;
    /// The clients that see it, sorted by address.
    std::vector<ServerStream*> Watchers;
    /// The actors that its Refs have led to since they were last all looked at.
    std::set<ObjectId> Mentions;
    /// Records by baseline, encoded once for all clients, and good until the next change.
    mutable std::vector<std::pair<TickNumber, Bits>> Records;
};

} // namespace troupe::net
