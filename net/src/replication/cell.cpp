#include "replication/cell.h"

#include <algorithm>

namespace troupe::net {

Bits::Bits(const BitWriter& Source) { std::ranges::copy(Source.GetWords(), Allocate(Source.GetLength()).begin()); }

std::span<std::uint64_t> Bits::Allocate(std::size_t Count) {
    Length = Count;
    const std::size_t Words = (Count + 63) / 64;
    if (Words > Short.size()) Long = std::make_shared<std::uint64_t[]>(Words);
    return {Long ? Long.get() : Short.data(), Words};
}

Bits Bits::Take(BitReader& In, std::size_t Count) {
    Bits Taken;
    if (Count > In.GetRemaining()) {
        In.Fail();
        return Taken;
    }
    for (std::uint64_t& Word : Taken.Allocate(Count)) {
        const std::size_t Width = std::min<std::size_t>(64, Count);
        Word = In.Read(static_cast<unsigned>(Width));
        Count -= Width;
    }
    return Taken;
}

} // namespace troupe::net
