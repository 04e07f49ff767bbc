#pragma once

#include <troupe/engine/log.h>
#include <troupe/game/detail/forward.h>
#include <troupe/net/message_bus.h>

#include <memory>
#include <string>

namespace spdlog::sinks {
class sink; // NOLINT(readability-identifier-naming)
}

namespace troupe {

/// How an instance appears to a SessionManager. With neither a session id nor a session name it is standalone.
struct SessionServiceOptions {
    /// What the frontend calls it. Empty is its random id.
    std::string InstanceName{};
    /// One owner's instances with the same name are in one session.
    std::string SessionName{};
    /// Only for sessions that their names do not tell apart.
    std::string SessionId{};
    /// Empty is the account that runs it.
    std::string SessionOwner{};
    /// Who can reach it: by default this user, on this machine.
    BusOptions Bus{.Advertise = true};
};

/// Lets a SessionManager, and so `troupe-sessions`, find, watch and command one instance. Run has one of its own.
class SessionService {
public:
    /// It answers nothing until Start, but keeps the lines that it captures.
    explicit SessionService(SessionServiceOptions Options = {});
    ~SessionService();
    SessionService(const SessionService&) = delete;
    SessionService& operator=(const SessionService&) = delete;

    /// A logger for InstanceOptions. From `Level` up, its lines go to the subscribers and on to `Next`.
    Logger CaptureLog(Logger Next = {}, LogLevel Level = LogLevel::Info) const;
    /// For spdlog loggers of your own, on any thread. A logger's name becomes the category of its lines.
    std::shared_ptr<spdlog::sinks::sink> GetLogSink() const;

    /// Opens its bus, and fails if it cannot or is running. The instance must live until Stop.
    Result<> Start(GameInstance& Instance);
    /// Says goodbye, and waits up to a second for the last replies and lines to arrive. Not from inside a command.
    void Stop();
    /// True between Start and Stop.
    bool IsRunning() const;
    /// Answers what has arrived, without blocking. Call it after each GameInstance::Tick, with the time that took.
    void Tick(Seconds TickTime);

    /// Its bus, which a SessionManager in this process can share. Null unless it is running.
    MessageBus* GetBus() const;

private:
    struct State;
    std::unique_ptr<State> Inner;
};

} // namespace troupe
