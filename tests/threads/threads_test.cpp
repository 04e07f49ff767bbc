#include "services/log_history.h"
#include "support/catch.h"

#include <troupe/net/udp.h>

#include <atomic>
#include <set>
#include <thread>

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Datagram = std::vector<std::byte>;

std::shared_ptr<const Datagram> Filled(std::size_t Size, int Value = 0) {
    return std::make_shared<const Datagram>(Size, static_cast<std::byte>(Value));
}

bool Eventually(const std::function<bool()>& Condition) {
    const auto End = std::chrono::steady_clock::now() + 30s;
    while (!Condition()) {
        if (std::chrono::steady_clock::now() > End) return false;
        std::this_thread::sleep_for(1ms);
    }
    return true;
}

/// A receiver that keeps what it gets.
struct Inbox {
    std::size_t Count() {
        const std::scoped_lock Held{Lock};
        return Received.size();
    }
    bool PumpUntil(std::size_t Wanted) {
        return Eventually([&] { return Receiver.Pump() == 0 && Count() >= Wanted; });
    }

    std::mutex Lock;
    std::vector<Datagram> Received;
    UdpEndpoint LastSender;
    std::thread::id LastThread;
    UdpSocket Socket = UdpSocket::Bind().value();
    UdpEndpoint Where = Socket.GetLocalEndpoint();
    UdpReceiver Receiver{Socket, [this](std::span<const std::byte> Data, UdpEndpoint Sender) {
                             const std::scoped_lock Held{Lock};
                             Received.emplace_back(Data.begin(), Data.end());
                             LastSender = Sender;
                             LastThread = std::this_thread::get_id();
                         }};
};

TEST_CASE("an endpoint is read from text, and a mistake is named") {
    CHECK(UdpEndpoint::Parse("127.0.0.1:7800").value() == UdpEndpoint{UdpEndpoint::Loopback, 7800});
    CHECK(UdpEndpoint::Parse("10.20.30.40:5").value().ToString() == "10.20.30.40:5");
    CHECK(UdpEndpoint::Parse("239.1.2.3:5").value().IsMulticast());
    CHECK_FALSE(UdpEndpoint{}.IsMulticast());
    for (const char* Bad : {"", "127.0.0.1", ":80", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:8x", "127.0.0.1:-1"}) {
        CHECK_THAT(UdpEndpoint::Parse(Bad).error(), ContainsSubstring("is no HOST:PORT"));
    }
    CHECK_THAT(UdpEndpoint::Parse("1.2.3.400:5").error(), ContainsSubstring("cannot find the host"));
}

TEST_CASE("a socket fails with the cause") {
    const Inbox Holder;
    CHECK_THAT(UdpSocket::Bind(Holder.Where).error(), ContainsSubstring("cannot listen on " + Holder.Where.ToString()));
    CHECK_THAT(UdpSocket::Join(Holder.Where).error(), ContainsSubstring("is no multicast group"));
}

TEST_CASE("without threads, datagrams of every size pass when both sides are pumped") {
    Inbox In;
    const UdpSocket Own = UdpSocket::Bind().value();
    UdpSender Out{Own};
    const std::vector Sent{Filled(1, 1), Filled(0), Filled(UdpSocket::MaxDatagramSize, 3), Filled(2, 4)};
    for (const auto& Each : Sent) CHECK(Out.Send(Each, In.Where));
    CHECK(In.Receiver.Pump() == 0);

    Out.Pump(0s);
    REQUIRE(In.PumpUntil(Sent.size()));
    for (std::size_t Index = 0; Index < Sent.size(); ++Index) CHECK((In.Received[Index] == *Sent[Index]));
    CHECK(In.LastSender == Own.GetLocalEndpoint());
    CHECK(In.LastThread == std::this_thread::get_id());
}

TEST_CASE("Send refuses what does not fit in the queue or in a datagram") {
    const Inbox In;
    UdpSender Out{UdpSocket::Bind().value(), {.MaxQueued = 2}};
    CHECK_FALSE(Out.Send(nullptr, In.Where));
    CHECK_FALSE(Out.Send(Filled(UdpSocket::MaxDatagramSize + 1), In.Where));
    CHECK(Out.Send(Filled(1), In.Where));
    CHECK(Out.Send(Filled(1), In.Where));
    CHECK_FALSE(Out.Send(Filled(1), In.Where));
    Out.Pump(0s);
    CHECK(Out.Send(Filled(1), In.Where));
}

TEST_CASE("a sender keeps to its rate, and saves up little while idle") {
    const Inbox In;
    UdpSender Out{UdpSocket::Bind().value(), {.BytesPerSecond = 1000}};
    for (int Count = 0; Count < 50; ++Count) Out.Send(Filled(100), In.Where);
    for (int Step = 0; Step <= 105; ++Step) Out.Pump(Step * 10ms);
    CHECK(Out.GetQueued() == 50 - 11);
    Out.Pump(100s);
    CHECK(Out.GetQueued() == 50 - 12);
}

TEST_CASE("several threads send through one sender to a receiver's thread") {
    constexpr int Threads = 4;
    constexpr int Each = 25;
    Inbox In;
    UdpSender Out{UdpSocket::Bind().value()};
    In.Receiver.Start();
    Out.Start();
    {
        std::vector<std::jthread> Workers;
        for (int Worker = 0; Worker < Threads; ++Worker) {
            Workers.emplace_back([&, Worker] {
                for (int Index = 0; Index < Each; ++Index) Out.Send(Filled(8, (Worker * Each) + Index), In.Where);
            });
        }
    }
    REQUIRE(Eventually([&] { return In.Count() == Threads * Each; }));
    In.Receiver.Stop();
    CHECK(std::set<Datagram>{In.Received.begin(), In.Received.end()}.size() == Threads * Each);
    CHECK(In.LastThread != std::this_thread::get_id());
}

TEST_CASE("a sender stops without waiting for its rate, keeps its queue and starts again") {
    Inbox In;
    // The second datagram is due after more than a quarter of an hour, which is beyond the test's time limit.
    UdpSender Out{UdpSocket::Bind().value(), {.BytesPerSecond = 1}};
    for (int Count = 0; Count < 3; ++Count) Out.Send(Filled(1000), In.Where);
    for (const std::size_t Round : {1U, 2U}) {
        Out.Start();
        Out.Start();
        REQUIRE(In.PumpUntil(Round));
        Out.Stop();
        Out.Stop();
        CHECK(Out.GetQueued() == 3 - Round);
    }
}

TEST_CASE("a receiver stops while datagrams keep coming, even from its own callback") {
    const UdpSocket Socket = UdpSocket::Bind().value();
    UdpSender Out{Socket};
    std::atomic<int> Count = 0;
    std::optional<UdpReceiver> In;
    In.emplace(Socket, [&](std::span<const std::byte>, UdpEndpoint Sender) {
        Out.Send(Filled(1), Sender);
        if (Count + 1 == 10) In->Stop();
        ++Count;
    });
    Out.Start();
    In->Start();
    Out.Send(Filled(1), Socket.GetLocalEndpoint());
    REQUIRE(Eventually([&] { return Count >= 10; }));
    In->Stop();
    CHECK(Count == 10);

    In->Start();
    REQUIRE(Eventually([&] { return Count > 20; }));
    In->Stop();
    const int AtStop = Count;
    REQUIRE(Eventually([&] { return In->Pump(1) == 1; }));
    CHECK(Count == AtStop + 1);
}

TEST_CASE("threads log while the history is read, and a logger that logs in turn does not deadlock") {
    const auto History = std::make_shared<net::LogHistory>();
    const Logger Inner = net::MakeCapturingLogger(History, "inner", LogLevel::Info, {});
    const Logger Outer = net::MakeCapturingLogger(History, "outer", LogLevel::Info, Inner);
    std::vector<std::jthread> Workers;
    for (int Worker = 0; Worker < 4; ++Worker) {
        Workers.emplace_back([&Outer] {
            for (int Line = 0; Line < 200; ++Line) Outer.Info("line {}", Line);
        });
    }
    std::uint64_t Read = 0;
    bool InOrder = true;
    REQUIRE(Eventually([&] {
        for (const LogEntry& Each : History->GetAfter(Read, 100)) InOrder = InOrder && Each.Number == ++Read;
        return Read == 4 * 200 * 2;
    }));
    CHECK(InOrder);
}

} // namespace
} // namespace troupe::test
