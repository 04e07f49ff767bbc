#pragma once

#include <nlohmann/json_fwd.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include <sys/types.h>

namespace troupe::test {

using Duration = std::chrono::duration<double>;
using Words = std::vector<std::string>;

/// Repeats `Attempt` until it succeeds or the time is up.
inline bool Eventually(const std::function<bool()>& Attempt, Duration Limit = Duration{30}) {
    const auto End = std::chrono::steady_clock::now() + Limit;
    while (!Attempt()) {
        if (std::chrono::steady_clock::now() > End) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
    return true;
}

/// A temporary folder, removed with all that is in it.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& GetPath() const { return Path; }
    /// Empty for a file that is not there.
    std::string Read(const std::string& Name) const;
    void Write(const std::string& Name, const std::string& Text) const;

private:
    std::filesystem::path Path;
};

/// A real `lobby` process, which runs in an empty folder of its own and is killed with this object.
class Lobby {
public:
    /// Another program may take its place. `Variables` are as `NAME=VALUE`, and hide the test's own.
    explicit Lobby(const Words& Arguments, const std::string& Program = "lobby", Words Variables = {});
    ~Lobby();
    Lobby(const Lobby&) = delete;
    Lobby& operator=(const Lobby&) = delete;

    const Scratch& GetFolder() const { return Folder; }
    std::string GetOutput() const { return Folder.Read("stdout"); }
    std::string GetErrors() const { return Folder.Read("stderr"); }
    /// What `--dump-state state.json` holds; null before the file exists.
    nlohmann::json GetState() const;

    /// Requires that the text appears in its standard output.
    void Await(const std::string& Text) const;
    /// Waits for `listening on`, and returns the ADDR:PORT after it.
    std::string AwaitAddress() const;
    /// Requires that it ends, and returns its exit code, or minus the signal that killed it.
    int AwaitExit();

    bool IsRunning();
    void Signal(int Number);
    /// Until now, or until it was seen to have ended.
    Duration GetLifetime() const;
    /// Known once it has ended.
    Duration GetProcessorTime() const { return ProcessorTime; }

private:
    using Clock = std::chrono::steady_clock;

    Scratch Folder;
    pid_t Id = -1;
    int ExitCode = 0;
    Clock::time_point Started = Clock::now();
    std::optional<Clock::time_point> Ended;
    Duration ProcessorTime{0};
};

} // namespace troupe::test
