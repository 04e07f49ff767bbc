#pragma once

#include "wire/bits.h"

#include <troupe/engine/class.h>
#include <troupe/engine/describe.h>

#include <optional>

namespace troupe::net {

/// How Refs travel, which depends on who may see what. Without one, a Ref takes no bits and reads null.
class ReferenceCodec {
public:
    virtual void Write(BitWriter& Out, const Object* Target) = 0;
    virtual Object* Read(BitReader& In) = 0;

protected:
    ~ReferenceCodec() = default;
};

/// Turns described values into bits and back.
struct ValueCodec {
    const ClassRegistry& Classes;
    ReferenceCodec* References = nullptr;

    void Write(BitWriter& Out, const detail::Type& Described, const void* Value, const detail::Limits& Bounds) const;
    /// Fails `In` for bits that no valid value has. A Ref to an object of the wrong class reads null.
    void Read(BitReader& In, const detail::Type& Described, void* Value, const detail::Limits& Bounds) const;
};

/// A copy of the value at the precision that clients get. Its Refs are unchanged.
detail::Box AtWirePrecision(const detail::Type& Described, const void* Value, const detail::Limits& Bounds,
                            const ClassRegistry& Classes);

} // namespace troupe::net
