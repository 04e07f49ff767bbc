#pragma once

#include "wire/bits.h"

#include <compare>
#include <cstdint>
#include <string>

namespace troupe::net {

/// An encoded value. Up to 120 bits need no allocation.
class Bits {
public:
    Bits() = default;
    explicit Bits(const BitWriter& Source)
        : Storage{reinterpret_cast<const char*>(Source.GetBytes().data()), Source.GetBytes().size()},
          Length{Source.GetLength()} {}

    /// The next `Count` bits of `In`.
    static Bits Take(BitReader& In, std::size_t Count);
    /// Reads what WriteSized wrote.
    static Bits TakeSized(BitReader& In) { return Take(In, In.ReadNumber(SizeOrder)); }

    void WriteTo(BitWriter& Out) const;
    /// With its length, for what a reader may have to skip.
    void WriteSized(BitWriter& Out) const {
        Out.WriteNumber(Length, SizeOrder);
        WriteTo(Out);
    }

    BitReader Open() const { return BitReader{std::as_bytes(std::span{Storage})}; }
    std::size_t GetLength() const { return Length; }
    bool operator==(const Bits&) const = default;

private:
    static constexpr unsigned SizeOrder = 4;

    std::string Storage;
    std::size_t Length = 0;
};

/// Numbers the separately sent values of a class from 1: each property, or each field of one that is a struct.
using FieldIndex = std::uint32_t;
/// The field that says that an object exists, and what and where it is.
inline constexpr FieldIndex HeaderField = 0;

/// Names the smallest thing that is sent by itself: a header, a field or an element of a collection.
struct CellKey {
    ObjectId Owner = ObjectId::None;
    FieldIndex Field = HeaderField;
    std::uint64_t Element = 0;

    auto operator<=>(const CellKey&) const = default;
};

} // namespace troupe::net
