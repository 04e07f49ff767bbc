#pragma once

#include <troupe/engine/basics.h>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// An IPv4 address and a port.
struct UdpEndpoint {
    static constexpr std::uint32_t Any = 0;               ///< 0.0.0.0: every interface.
    static constexpr std::uint32_t Loopback = 0x7F000001; ///< 127.0.0.1.

    std::uint32_t Address = Loopback; ///< With the first of its four numbers in the highest byte.
    std::uint16_t Port = 0;           ///< In the machine's own byte order.

    /// Reads `HOST:PORT`. It blocks while it looks up a name, but never for a numeric address.
    static Result<UdpEndpoint> Parse(std::string_view Text);
    /// Such as `127.0.0.1:7777`.
    std::string ToString() const;
    /// Whether the address lies in 224.0.0.0/4.
    bool IsMulticast() const { return Address >> 28U == 0xE; }
    /// Orders by address and then port, so that it can be a key.
    auto operator<=>(const UdpEndpoint&) const = default;
};

/// A socket that never blocks, with buffers of 512 KiB. Copies share it, as a sender and a receiver may.
class UdpSocket {
public:
    /// The most bytes that UDP carries over IPv4.
    static constexpr std::size_t MaxDatagramSize = 65'507;

    /// Port 0 picks a free one.
    static Result<UdpSocket> Bind(UdpEndpoint Local = {});
    /// Receives what is sent to a multicast group, on the interface with this address or else the default one.
    static Result<UdpSocket> Join(UdpEndpoint Group, std::uint32_t Interface = UdpEndpoint::Any);

    /// Where it is bound, with the port that was picked.
    UdpEndpoint GetLocalEndpoint() const;

private:
    friend class UdpSender;
    friend class UdpReceiver;
    struct Handle;

    explicit UdpSocket(std::shared_ptr<const Handle> InShared) : Shared{std::move(InShared)} {}

    std::shared_ptr<const Handle> Shared;
};

/// How much a UdpSender holds, and how fast it sends.
struct UdpSenderOptions {
    std::size_t MaxQueued = 4096;   ///< In datagrams.
    std::size_t BytesPerSecond = 0; ///< 0 is no limit.
};

/// Queues datagrams and sends them in order: on its own thread after Start, and else in Pump.
class UdpSender {
public:
    /// It has no thread until Start.
    explicit UdpSender(UdpSocket Socket, UdpSenderOptions Options = {});
    ~UdpSender();
    UdpSender(const UdpSender&) = delete;
    UdpSender& operator=(const UdpSender&) = delete;

    /// Any thread may call it. False, and nothing is sent, if the queue is full or no datagram can hold `Data`.
    bool Send(std::shared_ptr<const std::vector<std::byte>> Data, UdpEndpoint To);
    /// How many datagrams wait.
    std::size_t GetQueued() const;

    /// Starts the thread, unless it runs.
    void Start();
    /// Ends the thread without waiting for the queue, which stays.
    void Stop();
    /// Sends what the rate allows at the time `Now`. It does nothing while the thread runs.
    void Pump(Seconds Now);

private:
    struct State;
    std::unique_ptr<State> Inner;
};

/// Hands each datagram to a callback: on its own thread after Start, and else in Pump.
class UdpReceiver {
public:
    /// The bytes are good only during the call.
    using Callback = std::function<void(std::span<const std::byte> Data, UdpEndpoint Sender)>;

    /// It has no thread until Start.
    UdpReceiver(UdpSocket Socket, Callback Receive);
    ~UdpReceiver();
    UdpReceiver(const UdpReceiver&) = delete;
    UdpReceiver& operator=(const UdpReceiver&) = delete;

    /// Starts the thread, unless it runs. The callback then runs on that thread.
    void Start();
    /// No callback runs once it has returned. The callback itself may call it too.
    void Stop();
    /// Delivers what has arrived, up to `Limit` datagrams, and counts them. It does nothing while the thread runs.
    std::size_t Pump(std::size_t Limit = 1024);

private:
    struct State;
    std::unique_ptr<State> Inner;
};

} // namespace troupe
