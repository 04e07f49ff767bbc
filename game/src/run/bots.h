#pragma once

#include "run/command_line.h"

#include <functional>

namespace troupe::detail {

/// Plays `CommandLine::Bots` clients from one loop, each an instance from `Create` with a connection of its own. Fails
/// if any was refused or lost its server.
Result<> PlayBots(const CommandLine& Given, const std::function<Result<GameInstancePtr>()>& Create);

} // namespace troupe::detail
