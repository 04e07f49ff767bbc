#pragma once

#include "wire/bits.h"

#include <array>
#include <compare>
#include <cstdint>
#include <memory>

namespace troupe::net {

/// An encoded value, which never changes. Up to 128 bits need no allocation, and longer ones are shared by copies.
class Bits {
public:
    Bits() = default;
    explicit Bits(const BitWriter& Source);

    /// The next `Count` bits of `In`.
    static Bits Take(BitReader& In, std::size_t Count);
    /// Reads what WriteSized wrote.
    static Bits TakeSized(BitReader& In) { return Take(In, In.ReadNumber(SizeOrder)); }

    void WriteTo(BitWriter& Out) const { Out.Append(GetWords(), Length); }
    /// With its length, for what a reader may have to skip.
    void WriteSized(BitWriter& Out) const {
        Out.WriteNumber(Length, SizeOrder);
        WriteTo(Out);
    }

    BitReader Open() const { return BitReader{std::as_bytes(GetWords())}; }
    std::size_t GetLength() const { return Length; }
    bool operator==(const Bits& Other) const {
        return Length == Other.Length && Short == Other.Short &&
               (!Long || std::ranges::equal(GetWords(), Other.GetWords()));
    }

private:
    static constexpr unsigned SizeOrder = 4;

    std::span<std::uint64_t> Allocate(std::size_t Count);
    std::span<const std::uint64_t> GetWords() const { return {Long ? Long.get() : Short.data(), (Length + 63) / 64}; }

    std::array<std::uint64_t, 2> Short{};
    std::shared_ptr<std::uint64_t[]> Long;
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
