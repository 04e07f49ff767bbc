#pragma once

#include "system.h"
#include "workload.h"

#include <vector>

namespace bench {

/// The CPU time of each tick.
struct Timing {
    std::vector<troupe::Seconds> ByTick;

    double GetMeanMs() const;
    double GetPercentileMs(std::size_t Percent) const;
};

/// What a run cost. For a join, the ticks are those of the join.
struct Cost {
    Timing Server;
    double Bytes = 0; ///< For each client and tick; for a join, in all.
    double PeakMegabytes = 0;
    double WorstJoinTickMs = 0;
    double ClientMs = 0; ///< For each client and tick.
    /// In any one tick of the server. More come when an actor arrives, or a property first changes.
    std::uint64_t LeastAllocations = 0;
};

/// Runs the workload on a Troupe server. Throws unless every client ends with the server's state.
Cost MeasureTroupe(const Workload& Size);
/// Runs a bare ENet server that each tick sends each client one packet and reads one from each, unless nothing changes.
Timing MeasureFloor(const Workload& Size);

/// Ticks both sides in turn at the tick rate, and times `ServerTick` alone.
void TimeTicks(Timing& Into, int Ticks, const std::function<void()>& Prepare, const std::function<void()>& ServerTick,
               const std::function<void()>& ClientsTick);

} // namespace bench
