// The arena's server and bots, which need no window:
//
//     arena server
//     arena bots 127.0.0.1 --count 100

#include "arena.h"

#include <troupe/hosting.h>

int main(int Argc, char** Argv) {
#ifdef ARENA_HOSTED
    return troupe::RunHosted(arena::MakeArena(), Argc, Argv);
#else
    return troupe::Run(arena::MakeArena(), Argc, Argv);
#endif
}
