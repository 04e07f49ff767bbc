#pragma once

// All that a game needs. Tests add <troupe/testing.h>, and a main loop of your own may add
// <troupe/game/session_service.h>.

#include <troupe/engine/collections.h>
#include <troupe/engine/rpc.h>
#include <troupe/engine/world.h>
#include <troupe/game/character.h>
#include <troupe/game/game.h>
#include <troupe/game/game_instance.h>
#include <troupe/game/game_mode.h>
#include <troupe/game/run.h>
