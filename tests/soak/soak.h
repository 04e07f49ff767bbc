#pragma once

#include <troupe/engine/basics.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace troupe::soak {

/// How often the checks had something to check, so that a run that proves nothing shows.
struct Coverage {
    std::uint64_t Frames = 0;
    std::uint64_t StrictFrames = 0;  ///< Those in which nothing was allowed to lag.
    std::uint64_t LaggingFrames = 0; ///< Those in which something did.
    std::uint64_t CallbackFrames = 0;
    std::uint64_t Calls = 0;
    std::uint64_t Canaries = 0; ///< Found in packets.
    std::uint64_t Repairs = 0;  ///< Whole frames that were timed after a loss.

    Coverage& operator+=(const Coverage& Other);
};

/// What one or more seeds found.
struct Outcome {
    std::uint64_t Seeds = 0;
    /// Such as `seed 17, tick 40, Red, point 2 (whole ticks): ...`. A seed ends at its first.
    std::vector<std::string> Violations;
    Coverage Checked;
};

/// Plays one random match and checks the contract on every client frame. `Trace` prints all that happens.
Outcome RunSeed(std::uint64_t Seed, bool Trace = false);

/// Seeds from `First` on, until `Count` have run or `Limit` has passed.
struct Series {
    std::uint64_t First = 1;
    std::uint64_t Count = UINT64_MAX;
    std::optional<Seconds> Limit{};
    /// Called as each violation is found, by one thread at a time.
    std::function<void(const std::string&)> OnViolation{};
};

/// Runs a series on all cores.
Outcome RunSeries(const Series& Wanted);

} // namespace troupe::soak
