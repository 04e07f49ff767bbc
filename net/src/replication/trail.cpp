#include "replication/trail.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace troupe::net {

namespace {

constexpr unsigned LaneCodeBits = 4;
constexpr unsigned LargestLaneCode = (1U << LaneCodeBits) - 1;

} // namespace

void Trail::Add(TickNumber Tick, const StepCounts& Value) {
    if (Value.Count == 0) return Marks.clear();
    if (!Marks.empty() && Marks.back().Tick == Tick) Marks.pop_back();
    if (Marks.size() == Length) Marks.erase(Marks.begin());
    Marks.push_back({Tick, Value});
}

std::size_t Trail::CountAfter(TickNumber Tick) const {
    std::size_t Count = 0;
    while (Count < Marks.size() && Marks[Marks.size() - 1 - Count].Tick > Tick) ++Count;
    return Count;
}

const StepCounts* Trail::FindAt(TickNumber Tick) const {
    const std::size_t Later = CountAfter(Tick);
    return Later == Marks.size() ? nullptr : &Marks[Marks.size() - 1 - Later].Value;
}

void UsualMove::Learn(const StepCounts& From, const StepCounts& To) {
    constexpr float Memory = 1024;
    Samples = std::min(Samples + 1, Memory);
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        const auto Moved = static_cast<float>(std::abs(std::int64_t{To.Lanes[Lane]} - From.Lanes[Lane]));
        // A teleport, or an angle that wraps, must not spoil the code for everybody.
        Mean[Lane] += (std::min(Moved, (8 * Mean[Lane]) + 16) - Mean[Lane]) / Samples;
    }
}

LaneCodes UsualMove::GetCodes() const {
    constexpr float NearlyStill = 0.05F;
    LaneCodes Codes{};
    for (std::size_t Lane = 0; Lane < Codes.size(); ++Lane) {
        if (Mean[Lane] < NearlyStill) continue;
        Codes[Lane] = static_cast<std::uint8_t>(1 + std::bit_width(static_cast<std::uint64_t>(Mean[Lane] * 1.4F)));
    }
    return Codes;
}

void WriteDifference(BitWriter& Shape, BitWriter& Payload, const StepCounts& From, const StepCounts& To,
                     const LaneCodes& Usual, std::size_t Changes) {
    const auto Widening = static_cast<unsigned>(std::bit_width(Changes / 2));
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        const std::int64_t Moved = std::int64_t{To.Lanes[Lane]} - From.Lanes[Lane];
        const bool LeftOut = Usual[Lane] == 0 && Moved == 0;
        const unsigned Code = LeftOut ? 0 : std::clamp(Usual[Lane] + Widening, 1U, LargestLaneCode);
        Shape.Write(Code, LaneCodeBits);
        if (!LeftOut) Payload.WriteSigned(Moved, Code - 1);
    }
}

StepCounts ReadDifference(BitReader& Shape, BitReader& Payload, const StepCounts& From) {
    StepCounts To = From;
    for (std::size_t Lane = 0; Lane < To.Count; ++Lane) {
        const auto Code = static_cast<unsigned>(Shape.Read(LaneCodeBits));
        const auto Moved = static_cast<std::uint32_t>(Code == 0 ? 0 : Payload.ReadSigned(Code - 1));
        To.Lanes[Lane] = static_cast<std::int32_t>(static_cast<std::uint32_t>(To.Lanes[Lane]) + Moved);
    }
    return To;
}

} // namespace troupe::net
