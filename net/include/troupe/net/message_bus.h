#pragma once

#include <troupe/engine/describe.h>
#include <troupe/net/udp.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

namespace detail {
class BusCore;

/// A message of any type, with what the bus needs to know of that type.
struct AnyMessage {
    std::string_view Name;
    const Type* Described = nullptr;
    const void* Value = nullptr;

    template <class T>
    static AnyMessage Of(const T* Message) {
        return {T::MessageName, &TypeOf<T>(), Message};
    }
};
} // namespace detail

/// Names one endpoint of one bus. It is never reused.
struct MessageAddress {
    std::uint64_t Bus = 0;      ///< Chosen at random by each bus.
    std::uint64_t Endpoint = 0; ///< Counts within that bus.

    /// Orders by bus and then endpoint, so that it can be a key.
    auto operator<=>(const MessageAddress&) const = default;
};

/// Which other buses a bus is linked to. The defaults keep it on this machine, and to this user.
struct BusOptions {
    /// Lets those that discover find it.
    bool Advertise = false;
    /// Links to those that advertise.
    bool Discover = false;
    /// Where this machine's buses meet. Empty is `$TROUPE_RUNTIME_DIR`, else `troupe` in `$XDG_RUNTIME_DIR`, else a
    /// temporary folder. Only this user may have access to it.
    std::string RuntimeFolder{};

    /// `ADDR:PORT` on which other machines reach it.
    std::string Listen{};
    /// Each `HOST:PORT` on which a bus of another machine listens.
    std::vector<std::string> Peers{};
    /// `ADDR:PORT` of a multicast group in which to advertise or discover.
    std::string Group{};
    /// A file with the key that the machines share, as 64 hexadecimal digits.
    std::string KeyFile{};
};

/// Carries messages between endpoints: within this process, and after Open to the buses that it is linked to. A message
/// arrives whole, once and in order, or else its link is lost. Use a bus and its endpoints from one thread at a time.
class MessageBus {
public:
    /// In bytes as encoded, with a small header.
    static constexpr std::size_t MaxMessageSize = std::size_t{16} << 20U;

    MessageBus();
    /// Tells the linked buses, without waiting for them. Its endpoints may outlive it.
    ~MessageBus();
    MessageBus(const MessageBus&) = delete;
    MessageBus& operator=(const MessageBus&) = delete;

    /// Binds a socket and starts to link. Fails for a bad address, key file or runtime folder.
    Result<> Open(const BusOptions& Options);
    /// Receives, runs the handlers and sends. It never blocks, and `Now` is its only source of time.
    void Tick(Seconds Now);

    /// Its socket; nothing before Open.
    std::optional<UdpEndpoint> GetLocalEndpoint() const;
    /// How many other buses it is linked to now.
    std::size_t CountLinks() const;
    /// Whether all that was sent is known to have arrived.
    bool IsIdle() const;

private:
    friend class detail::BusCore;

    std::shared_ptr<detail::BusCore> Core;
};

/// Sends and receives messages. A message is a struct with a `static constexpr std::string_view MessageName` and a
/// `static void Describe(StructFields<T>&)`; a request also has `using Reply = ...`. Refs and classes arrive as null.
/// Handlers run in MessageBus::Tick, and may send, and make or destroy endpoints.
class MessageEndpoint {
public:
    /// Gets a new address on `Bus`.
    explicit MessageEndpoint(MessageBus& Bus);
    ~MessageEndpoint();
    MessageEndpoint(const MessageEndpoint&) = delete;
    MessageEndpoint& operator=(const MessageEndpoint&) = delete;

    /// Handles each `T` that is sent to this endpoint, and after Subscribe each that is published.
    template <class T>
    MessageEndpoint& Handling(std::function<void(const T&, MessageAddress Sender)> Handle) {
        return Bind(detail::AnyMessage::Of<T>(nullptr), nullptr, [Handle](const void* Message, MessageAddress Sender) {
            Handle(*static_cast<const T*>(Message), Sender);
            return Result<detail::Box>{};
        });
    }
    /// Answers each request of the type `T`.
    template <class T>
    MessageEndpoint& Answering(std::function<Result<typename T::Reply>(const T&)> Answer) {
        using Reply = typename T::Reply;
        return Bind(detail::AnyMessage::Of<T>(nullptr), &detail::TypeOf<Reply>(),
                    [Answer](const void* Message, MessageAddress) -> Result<detail::Box> {
                        Result<Reply> Given = Answer(*static_cast<const T*>(Message));
                        if (!Given) return Fail(Given.error());
                        return std::make_shared<Reply>(std::move(*Given));
                    });
    }
    /// Start and stop receiving each `T` that is published.
    template <class T>
    MessageEndpoint& Subscribe() {
        return SetSubscribed(T::MessageName, true);
    }
    template <class T>
    MessageEndpoint& Unsubscribe() {
        return SetSubscribed(T::MessageName, false);
    }

    /// Sends to every subscriber, here and on the buses that are linked now. False if it is too large, or if
    /// a link is too far behind to take it.
    template <class T>
    bool Publish(const T& Message) {
        return Post(detail::AnyMessage::Of(&Message), std::nullopt);
    }
    /// False if it is too large, or the link to that bus is missing or too far behind.
    template <class T>
    bool Send(const T& Message, MessageAddress To) {
        return Post(detail::AnyMessage::Of(&Message), To);
    }
    /// Has a request answered, at most once. `Done` gets the reply or the reason why there is none, in a later Tick.
    template <class T>
    void Request(const T& Message, MessageAddress To, std::function<void(Result<typename T::Reply>)> Done) {
        using Reply = typename T::Reply;
        Ask(detail::AnyMessage::Of(&Message), To, detail::TypeOf<Reply>(), [Done](const Result<detail::Box>& Given) {
            Done(Given ? Result<Reply>{std::move(*static_cast<Reply*>(Given->get()))} : Fail(Given.error()));
        });
    }

    /// Where others send to reach it.
    MessageAddress GetAddress() const { return Address; }

private:
    MessageEndpoint& Bind(detail::AnyMessage Kind, const detail::Type* Reply,
                          std::function<Result<detail::Box>(const void*, MessageAddress)> Handle);
    MessageEndpoint& SetSubscribed(std::string_view Name, bool Subscribed);
    bool Post(detail::AnyMessage Message, std::optional<MessageAddress> To);
    void Ask(detail::AnyMessage Message, MessageAddress To, const detail::Type& Reply,
             std::function<void(const Result<detail::Box>&)> Done);

    std::shared_ptr<detail::BusCore> Core;
    MessageAddress Address;
};

} // namespace troupe
