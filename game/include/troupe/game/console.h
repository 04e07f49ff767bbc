#pragma once

#include <troupe/engine/basics.h>
#include <troupe/game/detail/forward.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

class Actor;

/// What an operator can type into a server's terminal or a session frontend. Game::AddCommand adds one.
struct ConsoleCommand {
    /// The first word of the line, in any letter case.
    std::string Name;
    /// Such as `PLAYER [REASON...]`, where brackets make a word optional and dots allow more. Run gets no other count.
    std::string Arguments;
    /// One line for `help`.
    std::string Help;
    /// Gets the words after the name, and returns its output.
    std::function<Result<std::string>(GameInstance&, const std::vector<std::string>& Words)> Run;
};

/// Runs a line such as `kick "Big Red" too loud`, and returns its output.
Result<std::string> RunCommand(GameInstance& Instance, std::string_view Line);

/// On the server: why this player's machine lacks the actor or one of its values, or else that it has them.
std::string Why(const Actor& Target, const PlayerController& Player);

} // namespace troupe
