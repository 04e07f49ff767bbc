#pragma once

#include <cstdint>

namespace troupe::test {

/// How many seeds a long test runs. Under AddressSanitizer each takes many times as long, and reaches the same code.
constexpr std::uint64_t CountSeeds(std::uint64_t Usual) {
#ifdef TROUPE_SANITIZED
    return Usual / 4;
#else
    return Usual;
#endif
}

} // namespace troupe::test
