#include "replication/cell.h"

#include <algorithm>
#include <memory>

namespace troupe::net {

std::span<std::uint64_t> Bits::Allocate(std::size_t Count) {
    if (IsLong() && (Count <= MostInline || GetBlock().Holders > 1)) Release();
    if (Count <= MostInline) {
        Words = {0, std::uint64_t{Count} << TagShift};
        return std::span{Words}.first((Count + 63) / 64);
    }
    if (!IsLong()) Words = {std::bit_cast<std::uintptr_t>(std::make_unique<Block>().release()), LongTag};
    GetBlock().Length = Count;
    GetBlock().Words.assign((Count + 63) / 64, 0);
    return GetBlock().Words;
}

void Bits::Release() {
    if (--GetBlock().Holders == 0) std::default_delete<Block>{}(&GetBlock());
    Words = {};
}

void Bits::Assign(const BitWriter& Source) {
    const std::span<std::uint64_t> Room = Allocate(Source.GetLength());
    std::ranges::transform(Room, Source.GetWords(), Room.begin(), std::bit_or{});
}

bool Bits::Equals(const BitWriter& Other) const {
    if (GetLength() != Other.GetLength()) return false;
    return IsLong() ? std::ranges::equal(GetWords(), Other.GetWords()) : *this == Bits{Other};
}

Bits Bits::Take(BitReader& In, std::size_t Count) {
    Bits Taken;
    if (Count > In.GetRemaining()) {
        In.Fail();
        return Taken;
    }
    for (std::uint64_t& Word : Taken.Allocate(Count)) {
        const std::size_t Width = std::min<std::size_t>(64, Count);
        Word |= In.Read(static_cast<unsigned>(Width));
        Count -= Width;
    }
    return Taken;
}

} // namespace troupe::net
