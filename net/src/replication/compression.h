#pragma once

#include "transport/transport.h"

#include <optional>

namespace troupe::net {

/// Empty unless that makes it smaller.
Bytes Compress(ByteSpan Plain);
/// Nothing for what is malformed, or would be longer than `MostBytes`.
std::optional<Bytes> Decompress(ByteSpan Packed, std::size_t MostBytes);

} // namespace troupe::net
