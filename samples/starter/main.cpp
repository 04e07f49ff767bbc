#include "game.h"

int main(int Argc, char** Argv) { return troupe::Run(MakeGame(), Argc, Argv); }
