#pragma once

#include "system.h"

#include <vector>

namespace crowd {

/// The size of a run.
struct Plan {
    int Clients = 100;
    int Ticks = 300;
};

/// What the server's process asks of the clients' after it has told them its port.
enum Question : std::uint8_t { Tick, CountReady, CountBytes, CountCorrect };

/// What a run cost the server.
struct Cost {
    std::vector<troupe::Seconds> CpuByTick;
    std::uint64_t Bytes = 0;
};

/// Runs the workload on a Troupe server. Throws unless every client ends with the server's state.
Cost MeasureTroupe(const Plan& Size);
/// Runs a server that only sends each client one packet a tick, and reads one from each.
Cost MeasureFloor(const Plan& Size);

/// Ticks both sides until all clients are ready.
void WarmUp(const Plan& Size, const Worker& Clients, const std::function<void()>& ServerTick);
/// Ticks both sides in turn at the tick rate, and times `ServerTick` alone.
std::vector<troupe::Seconds> TimeTicks(const Plan& Size, const Worker& Clients, const std::function<void()>& Prepare,
                                       const std::function<void()>& ServerTick);

} // namespace crowd
