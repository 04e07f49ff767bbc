#pragma once

#include "replication/server/projection.h"

#include <set>
#include <utility>
#include <vector>

namespace troupe::net {

class ServerStream;

/// The server's record of one replicated actor.
struct Replica {
    ObjectId Id = ObjectId::None;
    const Actor* Live = nullptr;
    SharedState Shared;
    /// The clients that see it, sorted by address.
    std::vector<ServerStream*> Watchers;
    /// The actors that its Refs have led to since they were last all looked at.
    std::set<ObjectId> Mentions;
    /// Whether any client has ever had a personal image of it.
    bool HasPersonal = false;

    /// Records by baseline, encoded once for all clients, and good until the next change.
    mutable std::vector<std::pair<TickNumber, EncodedRecord>> Records;
    /// Whether it had a partner or a prerequisite in tick LinksSeenAt, looked up once for all clients.
    mutable bool HasLinks = false;
    mutable TickNumber LinksSeenAt = NoBaseline;
};

} // namespace troupe::net
