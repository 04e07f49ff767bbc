#pragma once

#include <troupe/engine/basics.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>

namespace crowd {

/// The value, or else the failure as an exception: a measurement cannot go on after one.
template <class T>
T Require(troupe::Result<T> Outcome) {
    if (!Outcome) throw std::runtime_error{Outcome.error()};
    if constexpr (!std::is_void_v<T>) return std::move(*Outcome);
}

/// User and system time of this process, in all its threads.
troupe::Seconds GetCpuTime();
double GetPeakMegabytes();

/// Owns a socket.
class Socket {
public:
    explicit Socket(int InHandle);
    ~Socket();
    Socket(const Socket&) = delete;
    Socket& operator=(const Socket&) = delete;

    const int Handle;
};

/// A second process that answers one question at a time, and ends with this object.
class Worker {
public:
    using Answerer = std::function<std::uint64_t(std::uint64_t Question)>;

    /// Forks. Make it before the server, so that the two share no memory that the server writes.
    explicit Worker(const Answerer& Answer);
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    std::uint64_t Ask(std::uint64_t Question) const;

private:
    std::optional<Socket> Line;
    int Process = 0;
};

/// Stands between one client and the server on loopback, and counts the UDP payload that the server sends.
class Relay {
public:
    explicit Relay(std::uint16_t InServerPort);

    std::uint16_t GetPort() const;
    /// Passes on all that has arrived from either side.
    void Pump();
    std::uint64_t GetBytesFromServer() const { return BytesFromServer; }

private:
    Socket Middle;
    std::uint16_t ServerPort;
    std::uint16_t ClientPort = 0;
    std::uint64_t BytesFromServer = 0;
};

} // namespace crowd
