#pragma once

#include <troupe/engine/class.h>
#include <troupe/engine/detail/type.h>

#include <cstdint>
#include <functional>
#include <limits>
#include <string>

namespace troupe::detail {

// Scalars of a described type. An unsigned 64-bit value passes as its bit pattern.
std::int64_t LoadInteger(const Type& Described, const void* Value);
void StoreInteger(const Type& Described, void* Value, std::int64_t New);
double LoadReal(const Type& Described, const void* Value);
void StoreReal(const Type& Described, void* Value, double New);
Object* LoadReference(const void* Value);
void StoreReference(void* Value, Object* Target);
const NativeClass* LoadClass(const void* Value);
void StoreClass(void* Value, const NativeClass* Chosen);

/// The nearest `T` to a bound, which may lie beyond all of them.
template <class T>
T Saturate(double Bound) {
    using Numbers = std::numeric_limits<T>;
    if (Bound >= static_cast<double>(Numbers::max())) return Numbers::max();
    return Bound > static_cast<double>(Numbers::lowest()) ? static_cast<T>(Bound) : Numbers::lowest();
}

/// False for a number that an enum without a Range may not hold.
bool IsListed(const Type& Described, std::int64_t Number);

Box Clone(const Type& Described, const void* Value);

/// Whether Repair can ever change a value of this type.
bool CanNeedRepair(const Type& Described, const Limits& Bounds);
/// Clamps numbers to their range, and replaces what is not finite or not UTF-8. Says what was wrong, or nothing.
std::string Repair(const Type& Described, void* Value, const Limits& Bounds);

/// The value as JSON. A Ref is its target's id or null, unless `NameOf` is given; a class is its name.
std::string ToJson(const Type& Described, const void* Value, const ClassRegistry& Classes,
                   const std::function<std::string(const Object*)>& NameOf = {});
/// A JSON string.
std::string QuoteJson(std::string_view Text);

} // namespace troupe::detail
