#include "replication/record.h"

#include <algorithm>

namespace troupe::net {

namespace {
/// The number before a shape that is spelt out. 0 is the most recent shape, and 2 and up are the others.
constexpr std::uint64_t NewShape = 1;
} // namespace

Bits EncodedRecord::Join() const {
    BitWriter Out;
    Shape.Layout.WriteSized(Out);
    Payload.WriteTo(Out);
    return Bits{Out};
}

void ShapeBook::MoveToFront(std::size_t Position) {
    const auto At = ByRecency.begin() + static_cast<std::ptrdiff_t>(Position);
    std::rotate(ByRecency.begin(), At, At + 1);
}

std::size_t ShapeBook::Use(const RecordShape& Shape) {
    std::size_t Position = 0;
    while (Position < Capacity && Shapes[ByRecency[Position]] != Shape) ++Position;
    if (Position != 0) MoveToFront(std::min(Position, Capacity - 1));
    if (Position == Capacity) Shapes[ByRecency.front()] = Shape;
    return Position;
}

std::size_t ShapeBook::Measure(const RecordShape& Shape) {
    constexpr std::size_t BeforeANewOne = 16;
    const std::size_t Position = Use(Shape);
    return Position == Capacity ? BeforeANewOne + Shape.Layout.GetLength() : 1 + Position;
}

void ShapeBook::Write(BitWriter& Out, const RecordShape& Shape) {
    const std::size_t Position = Use(Shape);
    if (Position == 0) return Out.WriteBool(true);
    if (Position != Capacity) return Out.WriteNumber(Position + 1);
    Out.WriteNumber(NewShape);
    Out.WriteNumber(Shape.Baseline == NoBaseline ? 0 : Tick - Shape.Baseline);
    Shape.Layout.WriteSized(Out);
}

const RecordShape& ShapeBook::Read(BitReader& In) {
    const std::uint64_t Number = In.ReadNumber();
    if (Number == NewShape) {
        MoveToFront(Capacity - 1);
        const std::uint64_t Age = In.ReadNumber();
        Shapes[ByRecency.front()] = {Bits::TakeSized(In), Age == 0 ? NoBaseline : Tick - Age};
    } else if (Number > Capacity) {
        In.Fail();
    } else if (Number != 0) {
        MoveToFront(Number - 1);
    }
    return Shapes[ByRecency.front()];
}

} // namespace troupe::net
