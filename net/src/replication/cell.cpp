#include "replication/cell.h"

#include <algorithm>
#include <cstring>

namespace troupe::net {

Bits Bits::Take(BitReader& In, std::size_t Count) {
    Bits Taken;
    if (Count > In.GetRemaining()) {
        In.Fail();
        return Taken;
    }
    Taken.Length = Count;
    Taken.Storage.resize((Count + 7) / 8);
    for (std::size_t Done = 0; Done < Count; Done += 64) {
        const std::size_t Width = std::min<std::size_t>(64, Count - Done);
        const std::uint64_t Word = In.Read(static_cast<unsigned>(Width));
        std::memcpy(&Taken.Storage[Done / 8], &Word, (Width + 7) / 8);
    }
    return Taken;
}

void Bits::WriteTo(BitWriter& Out) const {
    for (std::size_t Done = 0; Done < Length; Done += 64) {
        const std::size_t Width = std::min<std::size_t>(64, Length - Done);
        std::uint64_t Word = 0;
        std::memcpy(&Word, &Storage[Done / 8], (Width + 7) / 8);
        Out.Write(Word, static_cast<unsigned>(Width));
    }
}

} // namespace troupe::net
