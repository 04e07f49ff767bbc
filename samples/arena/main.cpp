// The arena's server and bots, which need no window:
//
//     arena server
//     arena bots 127.0.0.1 --count 100

#include "arena.h"

int main(int Argc, char** Argv) { return troupe::Run(arena::MakeArena(), Argc, Argv); }
