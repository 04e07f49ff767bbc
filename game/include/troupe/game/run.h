#pragma once

namespace troupe {

class Game;

/// A whole `main`: reads the command line (`server`, `client`, `listen`, `standalone` and more; see `--help`) and ticks
/// a GameInstance until Ctrl-C, SIGTERM or a failure. Returns the exit code: 0, 1 after a failure, or 2 for a bad
/// command line. A program with a loop of its own drives a GameInstance instead.
int Run(const Game& Definition, int Argc, char** Argv);

} // namespace troupe
