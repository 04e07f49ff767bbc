#pragma once

#include <troupe/engine/basics.h>

namespace troupe {

/// What a simulated link does to each packet, in each direction.
struct LinkConditions {
    Seconds Latency{0};     ///< One way: the round trip is twice this.
    Seconds Jitter{0};      ///< The delay varies uniformly by this much either way.
    double Loss = 0;        ///< The fraction that is dropped.
    double Duplication = 0; ///< The fraction that arrives twice.
    double Reordering = 0;  ///< The fraction that is held back behind later packets.
    /// What the link can carry; 0 for no limit. Packets queue behind each other, and are lost past a second's wait.
    double BytesPerSecond = 0;

    /// Field by field.
    bool operator==(const LinkConditions&) const = default;
};

/// Which way a packet travels.
enum class Direction : std::uint8_t { ToServer, ToClient };

} // namespace troupe
