#pragma once

#include <troupe/engine/class.h>
#include <troupe/game/settings.h>

namespace troupe::detail {

/// ClassRegistry::Validate, and that every GameMode names classes that can be spawned.
Result<> CheckClasses(const ClassRegistry& Classes);
/// Holds settings made in code to the limits that the file's reader applies.
Result<> CheckSettings(const GameSettings& Settings, const ClassRegistry& Classes);

} // namespace troupe::detail
