#pragma once

#include "soak/soak.h"

#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <string_view>

namespace troupe::soak {

/// The points of the contract, by their numbers.
enum class Point : std::uint8_t {
    Convergence = 1,
    WholeTicks,
    WholeActors,
    FinishedState,
    References,
    ReadyAtOnce,
    Calls,
    NoLeaks,
    NoStall,
};

/// Gathers the outcome of one seed.
class Verdict {
public:
    Verdict(std::uint64_t InSeed, bool InTraces) : Seed{InSeed}, Traces{InTraces} { Found.Seeds = 1; }

    /// The server's last finished tick.
    TickNumber Tick = 0;
    Outcome Found;

    bool HasFailed() const { return !Found.Violations.empty(); }

    /// Keeps only the first violation: later ones mostly follow from it.
    void Fail(std::string_view Peer, Point Broken, std::string_view Text) {
        static constexpr std::array Names{"convergence",    "whole ticks", "whole actors",
                                          "finished state", "references",  "ready at once",
                                          "calls",          "no leaks",    "no stall"};
        const auto Number = static_cast<std::size_t>(Broken);
        if (HasFailed()) return;
        Trace("VIOLATION {}: {}", Peer, Text);
        Found.Violations.push_back(fmt::format("seed {}, tick {}, {}, point {} ({}): {}", Seed, Tick, Peer, Number,
                                               Names.at(Number - 1), Text));
    }

    bool IsTracing() const { return Traces; }
    template <class... Args>
    void Trace(fmt::format_string<Args...> Format, Args&&... Values) const {
        if (Traces) fmt::print(stderr, "after tick {}: {}\n", Tick, fmt::format(Format, std::forward<Args>(Values)...));
    }

private:
    std::uint64_t Seed;
    bool Traces;
};

/// A Verdict, as the checks of one client use it.
struct Reporter {
    Verdict& Shared;
    std::string Peer;

    Coverage& Count() const { return Shared.Found.Checked; }
    template <class... Args>
    void Fail(Point Broken, fmt::format_string<Args...> Format, Args&&... Values) const {
        Shared.Fail(Peer, Broken, fmt::format(Format, std::forward<Args>(Values)...));
    }
};

} // namespace troupe::soak
