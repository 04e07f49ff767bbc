#pragma once

#include "replication/cell.h"

#include <array>

namespace troupe::net {

/// Stands for a client that may hold anything of an actor, or nothing.
inline constexpr TickNumber NoBaseline = 0;

/// Which cells a record has, and how they are coded. Actors that change alike have the same one.
struct RecordShape {
    Bits Layout;
    TickNumber Baseline = NoBaseline; ///< The tick that its differences are from, if it has any.

    bool operator==(const RecordShape&) const = default;
};

/// What changed in one actor.
struct EncodedRecord {
    RecordShape Shape;
    Bits Payload;

    /// For a record that stands alone, outside a list of updates. It must have no differences.
    Bits Join() const;
};

/// The shapes that one list of updates has had, so that each is spelt out once. Both ends fill it alike.
class ShapeBook {
public:
    explicit ShapeBook(TickNumber InTick) : Tick{InTick} {}

    /// About what Write takes, without writing.
    std::size_t Measure(const RecordShape& Shape);
    void Write(BitWriter& Out, const RecordShape& Shape);
    /// Good until the next call.
    const RecordShape& Read(BitReader& In);

private:
    static constexpr std::size_t Capacity = 8;

    /// Makes it the most recent, and returns where it stood, or Capacity if it is new.
    std::size_t Use(const RecordShape& Shape);
    void MoveToFront(std::size_t Position);

    TickNumber Tick;
    std::array<RecordShape, Capacity> Shapes;
    std::array<std::uint8_t, Capacity> ByRecency{0, 1, 2, 3, 4, 5, 6, 7};
};

} // namespace troupe::net
