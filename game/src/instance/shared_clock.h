#pragma once

#include <troupe/engine/basics.h>

#include <algorithm>
#include <deque>
#include <vector>

namespace troupe::detail {

/// Estimates how far the server's clock is ahead of a client's.
class SharedClock {
public:
    void AddSample(Seconds Ahead) {
        if (Samples.empty()) Offset = Ahead;
        Samples.push_back(Ahead);
        if (Samples.size() > Window) Samples.pop_front();
        // The median, which a packet that was held up does not move.
        std::vector<Seconds> Sorted{Samples.begin(), Samples.end()};
        std::ranges::sort(Sorted);
        Target = Sorted[Sorted.size() / 2];
    }

    /// Follows the estimate, at half speed when it must fall back, so that the clock never runs backwards.
    void Advance(Seconds Delta) { Offset = std::max(Target, Offset - (Delta / 2)); }
    Seconds GetOffset() const { return Offset; }

private:
    static constexpr std::size_t Window = 9;

    std::deque<Seconds> Samples;
    Seconds Target{0};
    Seconds Offset{0};
};

} // namespace troupe::detail
