#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

// A large world does not fit in the cache, and a tick spends most of its time waiting for memory, one pointer after
// another. These let the waits overlap. They change no result.
namespace troupe::detail {

inline void Prefetch([[maybe_unused]] const void* First, [[maybe_unused]] std::size_t Size = 1) {
#if defined(__GNUC__)
    constexpr std::size_t Line = 64;
    const auto* Bytes = static_cast<const char*>(First);
    for (std::size_t Offset = 0; Offset + 1 < Size; Offset += Line) __builtin_prefetch(Bytes + Offset);
    __builtin_prefetch(Bytes + Size - 1);
    // GCC takes a function that only prefetches for one without effect, and drops the calls to it.
    asm volatile("");
#endif
}

/// Takes a few items at a time through each stage in turn, so that one stage can fetch what the next will read.
template <class T, class... Stages>
void ForEachInStages(std::span<T> Items, const Stages&... Each) {
    constexpr std::size_t Batch = 16;
    for (std::size_t First = 0; First < Items.size(); First += Batch) {
        const std::span<T> Some = Items.subspan(First, std::min(Batch, Items.size() - First));
        (std::ranges::for_each(Some, Each), ...);
    }
}

} // namespace troupe::detail
