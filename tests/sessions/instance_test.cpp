#include "instance/instance_access.h"
#include "sessions/voyage.h"
#include "transport/memory_network.h"

#include <limits>

using namespace voyage;

namespace {

/// Instances that a test drives by hand, as a program with its own loop does. The first is at 10.0.0.1.
class Lan {
public:
    Diary& Add(InstanceOptions Options = {}) {
        Options.Log = Logger::ToCallback(LogLevel::Warning,
                                         [this](LogLevel, std::string_view Line) { Warnings.emplace_back(Line); });
        const std::string Address = "10.0.0." + std::to_string(Machines.size() + 1);
        auto Made = detail::InstanceAccess::Create(MakeGame(), std::move(Options), Network.AtHost(Address));
        REQUIRE(Made);
        return DiaryOf(*Machines.emplace_back(std::move(*Made)));
    }

    void RunFor(Seconds Span, Seconds Delta = 1s / 30.0) {
        for (Seconds Time{0}; Time < Span; Time += Delta) {
            for (const GameInstancePtr& Each : Machines) {
                if (Each) Each->Tick(Delta);
            }
        }
    }

    Lines Warnings;
    net::MemoryNetwork Network;
    std::vector<GameInstancePtr> Machines;
};

} // namespace

TEST_CASE("one instance fails, retries, joins, is dropped and joins again") {
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add();
    CHECK(Client.GetConnectionState() == ConnectionState::Disconnected);

    REQUIRE(Client.Connect("10.0.0.1?Name=Red"));
    CHECK(Client.GetConnectionState() == ConnectionState::Connecting);
    Net.RunFor(9s);
    CHECK(Client.Failures == std::vector{NetworkFailure::NoAnswer});
    CHECK_THAT(Client.LastFailure, ContainsSubstring("10.0.0.1:7777"));
    CHECK(Client.GetConnectionState() == ConnectionState::Disconnected);

    REQUIRE(Server.Host("Port", NetMode::DedicatedServer));
    REQUIRE(Client.Connect("10.0.0.1?Name=Red"));
    Net.RunFor(1s);
    REQUIRE(Client.GetConnectionState() == ConnectionState::Connected);
    Server.GetWorld()->FindActor<Sailor>()->Level = 3;

    for (int Second = 0; Second < 9; ++Second) Client.Tick(1s);
    CHECK(Client.Failures == std::vector{NetworkFailure::NoAnswer, NetworkFailure::ConnectionLost});
    CHECK_FALSE(Client.GetWorld());
    CHECK_FALSE(Client.GetLocalPlayer()->GetPlayerController());

    REQUIRE(Client.Connect("10.0.0.1?Reconnect=" + Client.GetReconnectSecret()));
    Net.RunFor(1s);
    REQUIRE(Client.GetLocalPlayer()->GetPawn());
    CHECK(Client.GetLocalPlayer()->GetPawn()->GetPlayerState<Sailor>()->Level == 3);
    CHECK(Net.Warnings == Lines{});
}

TEST_CASE("a failure's listener may connect again") {
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add();
    const Subscription Retry = Client.OnNetworkFailure.Add(
        [&](NetworkFailure, const std::string&) { CHECK(Client.Connect("10.0.0.1?Password=grog")); });
    REQUIRE(Server.Host("Port?Password=grog"));
    REQUIRE(Client.Connect("10.0.0.1?Password=tea"));
    Net.RunFor(2s);
    CHECK(Client.Failures == std::vector{NetworkFailure::LoginRefused});
    CHECK(Client.GetConnectionState() == ConnectionState::Connected);
}

TEST_CASE("an address that cannot be one fails at once, and the match goes on") {
    const std::string Address =
        GENERATE("", "?Name=Red", ":7777", "10.0.0.1:", "10.0.0.1:0", "10.0.0.1:70000", "10.0.0.1:77x", "10.0.0.1:-1");
    Lan Net;
    Diary& Player = Net.Add();
    REQUIRE(Player.LoadMap("Port"));
    const Result<> Outcome = Player.Connect(Address);
    REQUIRE_FALSE(Outcome);
    CHECK_THAT(Outcome.error(), ContainsSubstring("HOST:PORT"));
    Net.RunFor(1s);
    CHECK(Player.GetConnectionState() == ConnectionState::Hosting);
}

TEST_CASE("a client that loses its server can host, and edit what was read-only") {
    Lan Net;
    Diary& First = Net.Add();
    Diary& Second = Net.Add();
    REQUIRE(First.Host("Port"));
    First.GetWorld()->FindActor<Crate>("Fish")->Load.Add(1);
    REQUIRE(Second.Connect("10.0.0.1"));
    Net.RunFor(1s);
    REQUIRE(Second.GetWorld()->FindActor<Crate>("Fish")->Load.Num() == 1);

    First.Disconnect("Dinner time.");
    Net.RunFor(1s);
    CHECK(Second.Failures == std::vector{NetworkFailure::ServerClosed});
    CHECK(Second.LastFailure == "Dinner time.");

    REQUIRE(Second.Host("Port"));
    Second.GetWorld()->FindActor<Crate>("Fish")->Load.Add(2);
    REQUIRE(First.Connect("10.0.0.2"));
    Net.RunFor(1s);
    CHECK(First.GetWorld()->FindActor<Crate>("Fish")->Load.Get() == std::vector{2});
    CHECK(First.Failures.empty());
    CHECK(Net.Warnings == Lines{});
}

TEST_CASE("a host can host again on its own port, at once or after disconnecting") {
    const bool DisconnectFirst = GENERATE(false, true);
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add();
    REQUIRE(Server.Host("Port"));
    REQUIRE(Client.Connect("10.0.0.1"));
    Net.RunFor(1s);

    if (DisconnectFirst) {
        Server.Disconnect();
        Server.Tick(10ms);
    }
    REQUIRE(Server.Host("Isle"));
    Net.RunFor(1s);
    CHECK(Client.Failures == std::vector{NetworkFailure::ServerClosed});
    REQUIRE(Client.Connect("10.0.0.1"));
    Net.RunFor(1s);
    REQUIRE(Client.GetWorld());
    CHECK(Client.GetWorld()->GetMapName() == "Isle");
    CHECK(Server.Failures.empty());
}

TEST_CASE("a port in use fails Host at once, and the running map stays") {
    Lan Net;
    Diary& Player = Net.Add();
    const auto Squatter = Net.Network.AtHost("10.0.0.1")->Listen({"127.0.0.1", DefaultPort}, 1);
    REQUIRE(Squatter);
    REQUIRE(Player.LoadMap("Port"));

    const Result<> Outcome = Player.Host("Isle");
    REQUIRE_FALSE(Outcome);
    CHECK_THAT(Outcome.error(), ContainsSubstring("7777"));
    Net.RunFor(1s);
    CHECK(Player.GetWorld()->GetMapName() == "Port");
}

TEST_CASE("a world ends only at the next tick, where the last request wins") {
    Lan Net;
    Diary& Player = Net.Add();
    REQUIRE(Player.LoadMap("Port"));
    const Ref<Crate> Fish = Player.GetWorld()->FindActor<Crate>();
    Player.GetWorld()->GetTimerManager().Delay(*Fish, 0s, [&] {
        Player.Disconnect();
        CHECK_FALSE(Player.ServerTravel("Isle"));
        CHECK(Player.LoadMap("Reef"));
    });
    Player.Tick(10ms);
    CHECK(Fish);
    Player.Tick(10ms);
    CHECK_FALSE(Fish);
    REQUIRE(Player.GetWorld());
    CHECK(Player.GetWorld()->GetMapName() == "Reef");
}

TEST_CASE("a tick inside a tick, or by no span of time, is logged and does nothing") {
    Lan Net;
    Diary& Player = Net.Add();
    REQUIRE(Player.LoadMap("Port"));
    World& Home = *Player.GetWorld();
    Home.GetTimerManager().Delay(*Home.FindActor<Crate>(), 0s, [&] { Player.Tick(5s); });
    Player.Tick(1s);
    Player.Tick(-1s);
    Player.Tick(Seconds{std::numeric_limits<double>::quiet_NaN()});
    CHECK(Home.GetTime() == 1s);
    CHECK(Net.Warnings.size() == 3);
}

TEST_CASE("deleting a running server ends each actor once, and tells the clients") {
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add();
    REQUIRE(Server.Host("Isle"));
    REQUIRE(Client.Connect("10.0.0.1"));
    Net.RunFor(1s);
    std::vector<ObjectId> Alive;
    for (const Actor* Each : Server.GetWorld()->GetActors()) Alive.push_back(Each->GetId());
    std::vector<ObjectId> Ended;
    const Subscription Watch = Server.GetWorld()->OnActorEndPlay.Add([&](const Actor& Each, EndPlayReason Reason) {
        CHECK(Reason == EndPlayReason::Quit);
        CHECK(GetGameInstance<Diary>(Each));
        Ended.push_back(Each.GetId());
    });

    Net.Machines.front().reset();
    std::ranges::sort(Ended);
    CHECK(Ended == Alive);
    Net.RunFor(100ms);
    CHECK(Client.Failures == std::vector{NetworkFailure::ServerClosed});
    CHECK(Client.Entries == Lines{"quit", "quit"});
    CHECK(Net.Warnings == Lines{});
}

TEST_CASE("a server that stops gets its reason through a bad link, and then falls silent") {
    const auto Seed = GENERATE(range<std::uint64_t>(1, 9));
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add({.Seed = Seed, .Link = LinkConditions{.Latency = 80ms, .Loss = 0.3}});
    REQUIRE(Server.Host("Port"));
    REQUIRE(Client.Connect("10.0.0.1"));
    Net.RunFor(10s);
    REQUIRE(Client.GetConnectionState() == ConnectionState::Connected);

    Server.Disconnect("Maintenance.");
    CHECK(detail::InstanceAccess::IsLingering(Server));
    Net.RunFor(5s);
    CHECK(Client.LastFailure == "Maintenance.");
    CHECK_FALSE(detail::InstanceAccess::IsLingering(Server));
    CHECK_FALSE(detail::InstanceAccess::IsLingering(Client));
}

TEST_CASE("a host sends at about its tick rate, however fast it is ticked") {
    const double Rate = GENERATE(30.0, 31.0, 45.0, 60.0, 144.0, 1000.0);
    Lan Net;
    Diary& Server = Net.Add();
    Diary& Client = Net.Add();
    REQUIRE(Server.Host("Port"));
    REQUIRE(Client.Connect("10.0.0.1"));
    Net.RunFor(1s);
    Sailor* Busy = Server.GetWorld()->FindActor<Sailor>();
    TimerHandle Writer;
    Server.GetWorld()->GetTimerManager().SetTimer(Writer, *Busy, 1ms, [Busy] { ++Busy->Level; }, TimerMode::Loop);
    int Frames = 0;
    detail::InstanceAccess::SetFrameListener(Client, [&Frames] { ++Frames; });

    Net.RunFor(3s, 1s / Rate);
    CHECK(Frames >= 87);
    CHECK(Frames <= 93);
    Net.Machines.clear();
}

TEST_CASE("a kick stops the state at once, while it is changing") {
    const bool RealSockets = GENERATE(false, true);
    TestMatch Match{MakeGame(), "Port", {.RealSockets = RealSockets}};
    TestClient& Red = Match.Join();
    const TestClient& Blue = Match.Join();
    Settle(Match);
    Crate* Fish = Match.Server().FindActor<Crate>();
    const auto Fill = [&] {
        for (int Item = 0; Item < 200; ++Item) Fish->Load.Add(Item * 1000);
    };
    Fill();
    Match.Step();

    Fill();
    const std::size_t Before = Red.GetTraffic(Direction::ToClient).Bytes;
    REQUIRE(GetGameMode(Match.Server())->GetGameSession()->KickPlayer(*Red.GetServerController(), "Out."));
    Settle(Match);
    Match.RunFor(3s);
    if (!RealSockets) CHECK(Red.GetTraffic(Direction::ToClient).Bytes - Before < 100);
    CHECK(Red.GetFailure() == "Out.");
    CHECK(Blue.Replica(Fish)->Load.Num() == 400);
    CHECK(Match.Warnings() == Lines{});
}

TEST_CASE("destroying a player's controller logs the player out") {
    TestMatch Match{MakeGame(), "Port"};
    const TestClient& Red = Match.Join();
    Settle(Match);
    Red.GetServerController()->Destroy();
    CHECK(DiaryOf(Match).Count("logout") == 1);
    CHECK(Match.Server().GetActors<Pawn>().empty());
    CHECK(Match.Server().GetActors<PlayerState>().empty());
    Settle(Match);
    CHECK(DiaryOf(Red).Failures == std::vector{NetworkFailure::Kicked});
    CHECK(DiaryOf(Match).Count("logout") == 1);
}
