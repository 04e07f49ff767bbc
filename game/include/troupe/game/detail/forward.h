#pragma once

namespace troupe {

class Controller;
class Game;
class GameInstance;
class GameModeBase;
class GameSession;
class LocalPlayer;
class Pawn;
class PlayerController;
class PlayerState;

namespace detail {
class Framework;
class InstanceAccess;
class InstanceState;
} // namespace detail

} // namespace troupe
