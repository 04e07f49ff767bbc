#pragma once

#include "soak/verdict.h"
#include "testing/sight.h"

#include <troupe/engine/random.h>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <unordered_set>

namespace troupe::soak {

/// Makes doubles whose bits occur nowhere else.
class Canaries {
public:
    /// `Place` says where it will be written.
    double Make(const Object& Owner, const char* Place);
    /// Where these bits were written; empty if they are no canary.
    std::string Describe(std::uint64_t Bits) const;

private:
    Random Dice{1};
    std::unordered_map<std::uint64_t, std::pair<ObjectId, const char*>> Issued;
};

/// Searches one client's packets, at every bit offset, for canaries that it never had the right to see.
class LeakCheck {
public:
    LeakCheck(const Reporter& InReport, const Canaries& InKnown) : Report{InReport}, Known{InKnown} {}

    /// Allows all that the player may see right now.
    void Allow(const detail::Sight& Viewer);
    void Search(std::span<const std::byte> Packet) const;

private:
    void Allow(double Canary);

    const Reporter& Report;
    const Canaries& Known;
    std::unordered_set<std::uint64_t> Allowed;
};

} // namespace troupe::soak
