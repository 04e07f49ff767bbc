#pragma once

#include <troupe/engine/actor.h>

#include <string>

namespace troupe {

/// A place at which pawns spawn.
class PlayerStart : public Actor {
public:
    /// The name by which a URL asks for it: `127.0.0.1#North`.
    Property<std::string> PlayerStartTag{this, "PlayerStartTag"};
    /// It is free while no pawn is nearer than this.
    Property<float> ClearRadius{this, "ClearRadius", 1.0F};
};

} // namespace troupe
