#pragma once

#include "wire/number_codec.h"

#include <array>
#include <vector>

namespace troupe::net {

/// The last values of a stepped cell, against which a change is sent as a difference. Both ends keep one: the server
/// by the tick of each change, a client by the tick of the frame that brought it.
class Trail {
public:
    /// A client's is never the shorter, since it holds no value that the server's has not.
    static constexpr std::size_t Length = 16;

    /// A value without lanes ends the trail.
    void Add(TickNumber Tick, const StepCounts& Value);
    /// The value as of `Tick`, or null if that is no longer known.
    const StepCounts* FindAt(TickNumber Tick) const;
    /// How often the value has changed after `Tick`.
    std::size_t CountAfter(TickNumber Tick) const;

    bool IsEmpty() const { return Marks.empty(); }
    const StepCounts& GetNewest() const { return Marks.back().Value; }

private:
    struct Mark {
        TickNumber Tick = 0;
        StepCounts Value;
    };

    std::vector<Mark> Marks;
};

/// How each lane of a difference is coded: 0 if it is left out for being zero, else its Golomb order plus one.
using LaneCodes = std::array<std::uint8_t, 3>;

/// Learns how far a field of a class usually moves in one change, so that its differences take few bits.
class UsualMove {
public:
    void Learn(const StepCounts& From, const StepCounts& To);
    LaneCodes GetCodes() const;

private:
    std::array<float, 3> Mean{};
    float Samples = 0;
};

/// The codes go in `Shape`, where actors that move alike repeat them. `Changes` is how many the difference spans.
void WriteDifference(BitWriter& Shape, BitWriter& Payload, const StepCounts& From, const StepCounts& To,
                     const LaneCodes& Usual, std::size_t Changes);
StepCounts ReadDifference(BitReader& Shape, BitReader& Payload, const StepCounts& From);

} // namespace troupe::net
