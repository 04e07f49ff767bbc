#pragma once

#include <troupe/game/game.h>

namespace troupe {

/// Run for a server in a fleet, from the library `troupe::hosting`. It adds `--agones`, `--metrics`, `--drain` and
/// `--stop-when-empty`, and on SIGTERM a host lets its match end first.
int RunHosted(const Game& Definition, int Argc, char** Argv);

} // namespace troupe
