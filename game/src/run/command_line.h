#pragma once

#include <troupe/game/game.h>

#include <optional>
#include <string>

namespace troupe::detail {

/// What Run was asked to do.
struct CommandLine {
    /// The answer to `--help` or `--version`. If there is one, nothing is to be played.
    std::string Reply;

    NetMode Mode = NetMode::Standalone;
    std::string Where;
    std::optional<std::string> BindAddress;
    std::optional<std::uint16_t> Port;
    std::optional<int> TickRate;
    std::optional<Seconds> Duration;
    LogLevel Level = LogLevel::Info;
    std::optional<LinkConditions> Link;
    std::optional<std::string> DumpFile;
    std::optional<std::string> AssetsFolder;
};

/// Fails with one line that says what is wrong.
Result<CommandLine> ParseCommandLine(const Game& Definition, const std::string& Program, int Argc, char** Argv);

} // namespace troupe::detail
