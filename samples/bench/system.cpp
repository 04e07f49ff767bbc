#include "system.h"

#include <fmt/core.h>

#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <system_error>

namespace bench {

namespace {

int Check(int Returned, const char* Call) {
    if (Returned < 0) throw std::system_error{errno, std::generic_category(), Call};
    return Returned;
}

bool Send(const Socket& Line, std::uint64_t Number) {
    return send(Line.Handle, &Number, sizeof(Number), MSG_NOSIGNAL) == sizeof(Number);
}

std::optional<std::uint64_t> Receive(const Socket& Line) {
    std::uint64_t Number = 0;
    if (recv(Line.Handle, &Number, sizeof(Number), MSG_WAITALL) != sizeof(Number)) return std::nullopt;
    return Number;
}

[[noreturn]] void Serve(const Socket& Line, const Worker::Answerer& Answer) {
    try {
        while (const std::optional<std::uint64_t> Question = Receive(Line)) Send(Line, Answer(*Question));
    } catch (const std::exception& Failure) {
        fmt::print(stderr, "bench: {}\n", Failure.what());
    }
    std::_Exit(0);
}

struct Loopback {
    explicit Loopback(std::uint16_t Port = 0) {
        Address.sin_family = AF_INET;
        Address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        Address.sin_port = htons(Port);
    }
    sockaddr* Get() { return reinterpret_cast<sockaddr*>(&Address); }
    std::uint16_t GetPort() const { return ntohs(Address.sin_port); }

    sockaddr_in Address{};
    socklen_t Size = sizeof(Address);
};

} // namespace

troupe::Seconds GetCpuTime() {
    timespec Used{};
    Check(clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &Used), "clock_gettime");
    return std::chrono::seconds{Used.tv_sec} + std::chrono::nanoseconds{Used.tv_nsec};
}

double GetPeakMegabytes() {
    rusage Used{};
    Check(getrusage(RUSAGE_SELF, &Used), "getrusage");
    return static_cast<double>(Used.ru_maxrss) / 1024;
}

void AllowManySockets() {
    rlimit Files{};
    Check(getrlimit(RLIMIT_NOFILE, &Files), "getrlimit");
    Files.rlim_cur = Files.rlim_max;
    Check(setrlimit(RLIMIT_NOFILE, &Files), "setrlimit");
}

Socket::Socket(int InHandle) : Handle{Check(InHandle, "socket")} {}
Socket::~Socket() { close(Handle); }

Worker::Worker(const Answerer& Answer) {
    std::array<int, 2> Ends{};
    Check(socketpair(AF_UNIX, SOCK_STREAM, 0, Ends.data()), "socketpair");
    Line.emplace(Ends[0]);
    const Socket Far{Ends[1]};
    Process = Check(fork(), "fork");
    if (Process != 0) return;
    Line.reset();
    Serve(Far, Answer);
}

Worker::~Worker() {
    Line.reset();
    waitpid(Process, nullptr, 0);
}

std::uint64_t Worker::Ask(std::uint64_t Question) const {
    const std::optional<std::uint64_t> Answer = Line && Send(*Line, Question) ? Receive(*Line) : std::nullopt;
    if (!Answer) throw std::runtime_error{"the run has failed, and reports no figure"};
    return *Answer;
}

Relay::Relay(std::uint16_t InServerPort, const Hardship& InLink, std::uint64_t Seed)
    : Middle{socket(AF_INET, SOCK_DGRAM, 0)}, Link{InLink}, Dice{Seed}, ServerPort{InServerPort} {
    Loopback Any;
    Check(bind(Middle.Handle, Any.Get(), Any.Size), "bind");
}

std::uint16_t Relay::GetPort() const {
    Loopback Own;
    Check(getsockname(Middle.Handle, Own.Get(), &Own.Size), "getsockname");
    return Own.GetPort();
}

void Relay::Pump() {
    std::array<char, 4096> Datagram{};
    for (;;) {
        Loopback From;
        const ssize_t Got =
            recvfrom(Middle.Handle, Datagram.data(), Datagram.size(), MSG_DONTWAIT, From.Get(), &From.Size);
        if (Got < 0) break;
        const auto Size = static_cast<std::size_t>(Got);
        const bool FromServer = From.GetPort() == ServerPort;
        if (FromServer) {
            BytesFromServer += Size;
        } else {
            ClientPort = From.GetPort();
        }
        if (Dice.Chance(Link.Loss)) continue;
        Underway.push_back({Tick + (FromServer ? Link.DelayToClient : Link.DelayToServer),
                            FromServer ? ClientPort : ServerPort,
                            {Datagram.data(), Size}});
    }
    std::erase_if(Underway, [this](const Parcel& Each) {
        Loopback To{Each.To};
        if (Each.Due <= Tick) sendto(Middle.Handle, Each.Content.data(), Each.Content.size(), 0, To.Get(), To.Size);
        return Each.Due <= Tick;
    });
}

} // namespace bench
