#pragma once

#include <troupe/engine/class.h>
#include <troupe/engine/object.h>

#include <memory>
#include <string>

namespace troupe::detail {

/// Runs a class's constructor, and numbers the static parts that it made.
std::unique_ptr<Object> Construct(const NativeClass& Native);

/// Decides for each object of a fresh tree whether it replicates, unless its constructor did.
void ResolveReplication(Object& Root, const std::function<bool(const Object&)>& DeclaresReplication);

/// The class's name in C++, for messages about one that has no registered name.
std::string NativeName(const NativeClass& Native);

/// The registered class, if instances of it can be made; else why not.
Result<const Class*> FindUsable(const ClassRegistry& Classes, const NativeClass* Native);

} // namespace troupe::detail
