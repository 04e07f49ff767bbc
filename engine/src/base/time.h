#pragma once

#include <troupe/engine/basics.h>

namespace troupe::detail {

/// Sums of ticks fall short of the round number that they stand for by about this much.
constexpr Seconds TimeTolerance{1e-7};

/// Real time, for the loops and threads that drive the rest. Everything else is told the time.
inline Seconds ReadClock() { return std::chrono::steady_clock::now().time_since_epoch(); }

} // namespace troupe::detail
