#include "replication/trail.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace troupe::net {

namespace {

constexpr unsigned LaneCodeBits = 4;
constexpr unsigned LargestLaneCode = (1U << LaneCodeBits) - 1;

/// Where a lane would be after `Ticks` more at its last speed. It wraps, alike on both ends.
std::int32_t Extrapolate(std::int32_t Before, std::int32_t Last, TickNumber Ticks) {
    const auto Wrapped = [](auto Value) { return static_cast<std::uint32_t>(Value); };
    return static_cast<std::int32_t>(Wrapped(Last) + ((Wrapped(Last) - Wrapped(Before)) * Wrapped(Ticks)));
}

} // namespace

void UsualMove::Mean::Add(std::int64_t Moved) {
    Samples = std::min(Samples + 1, float{Memory});
    // A teleport, or an angle that wraps, must not spoil the code for everybody.
    Value += (std::min(static_cast<float>(std::abs(Moved)), (8 * Value) + 16) - Value) / Samples;
}

std::uint8_t UsualMove::Mean::GetCode() const {
    return static_cast<std::uint8_t>(1 + std::bit_width(static_cast<std::uint64_t>(Value * 1.4F)));
}

void UsualMove::Sample(const Trail& Recent) {
    constexpr float NearlyStill = 0.05F;
    if (Recent.GetCount() < 2) return;
    const StepCounts& To = Recent.Get(0).Value;
    const StepCounts& From = Recent.Get(1).Value;
    const bool HasCourse = Recent.GetCount() > 2 && Recent.Get(1).Tick + 1 == Recent.Get(0).Tick;
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        const std::int64_t Reached = To.Lanes[Lane];
        Steps[Lane].Add(Reached - From.Lanes[Lane]);
        if (HasCourse) Bends[Lane].Add(Reached - Extrapolate(Recent.Get(2).Value.Lanes[Lane], From.Lanes[Lane], 1));
        const bool KeepsCourse = Bends[Lane].Samples > 0 && Bends[Lane].Value < 0.7F * Steps[Lane].Value;
        Codes[Lane] = {Steps[Lane].Value < NearlyStill ? std::uint8_t{0} : Steps[Lane].GetCode(),
                       KeepsCourse ? Bends[Lane].GetCode() : std::uint8_t{0}};
    }
}

void WriteDifference(BitWriter& Shape, BitWriter& Payload, const Trail& Recent, std::size_t Age, const UsualMove& Usual,
                     const Basis& Held, TickNumber Tick) {
    const StepCounts& To = Recent.Get(0).Value;
    const Trail::Mark& From = Recent.Get(Age);
    const bool WasMoving = Held.HasTickBefore && From.Tick == Held.Tick && Age + 1 < Recent.GetCount();
    const auto Widening = static_cast<unsigned>(std::bit_width(Age / 2));
    std::uint64_t Codes = 0;
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        const UsualMove::LaneCodes& Known = Usual.GetCodes(Lane);
        const bool FromCourse = WasMoving && Known.FromCourse != 0;
        std::int32_t Expected = From.Value.Lanes[Lane];
        if (FromCourse) Expected = Extrapolate(Recent.Get(Age + 1).Value.Lanes[Lane], Expected, Tick - Held.Tick);
        const std::int64_t Error = std::int64_t{To.Lanes[Lane]} - Expected;
        const unsigned Base = FromCourse ? Known.FromCourse : Known.FromValue;
        if (Base == 0 && Error == 0) continue;
        const unsigned Code = std::clamp(Base + Widening, 1U, LargestLaneCode);
        Payload.WriteSigned(Error, Code - 1);
        Codes |= std::uint64_t{(Code << 1U) | (FromCourse ? 1U : 0U)} << (Lane * (LaneCodeBits + 1));
    }
    Shape.Write(Codes, To.Count * (LaneCodeBits + 1));
}

StepCounts ReadDifference(BitReader& Shape, BitReader& Payload, const Trail& Recent, TickNumber Baseline,
                          TickNumber Tick) {
    const auto FindAt = [&](TickNumber Then) {
        const std::size_t Age = Recent.FindAge(Then);
        if (Age == Recent.GetCount()) Payload.Fail();
        return Payload.IsOk() ? Recent.Get(Age).Value : StepCounts{};
    };
    StepCounts To = FindAt(Baseline);
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        std::int32_t& Reached = To.Lanes[Lane];
        if (Shape.ReadBool()) Reached = Extrapolate(FindAt(Baseline - 1).Lanes[Lane], Reached, Tick - Baseline);
        const auto Code = static_cast<unsigned>(Shape.Read(LaneCodeBits));
        const auto Error = static_cast<std::uint32_t>(Code == 0 ? 0 : Payload.ReadSigned(Code - 1));
        Reached = static_cast<std::int32_t>(static_cast<std::uint32_t>(Reached) + Error);
    }
    return To;
}

} // namespace troupe::net
