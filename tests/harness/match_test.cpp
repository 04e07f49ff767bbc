#include "harness/duel.h"

#include <numeric>
#include <stdexcept>

using namespace std::chrono_literals;
using namespace troupe;
using namespace troupe::harness;
using Catch::Matchers::ContainsSubstring;

namespace {

Hero& PawnOf(const TestClient& Client) { return *Client.GetController()->GetPawn<Hero>(); }

std::size_t CountPlayers(const TestMatch& Match) { return Match.Server().GetActors<PlayerController>().size(); }

/// The tick and size of every packet, and the health that each frame shows.
std::vector<std::int64_t> RecordRun(std::uint64_t Seed) {
    TestMatch Match{
        MakeDuel(),
        "Yard",
        {.Seed = Seed, .Latency = 60ms, .Jitter = 30ms, .Loss = 0.3, .Duplication = 0.1, .Reordering = 0.1}};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    TestClient& Red = Match.Join();

    std::vector<std::int64_t> Record;
    const Subscription Packets = Red.OnPacket.Add([&](Direction, std::span<const std::byte> Packet) {
        Record.push_back(static_cast<std::int64_t>(Match.Server().GetServerTick()));
        Record.push_back(std::ssize(Packet));
    });
    const Subscription Frames =
        Red.OnFrame.Add([&] { Record.push_back(Red.Replica(Boss) ? *Red.Replica(Boss)->Health : -1); });
    for (int Tick = 0; Tick < 150; ++Tick) {
        Boss->Health = static_cast<int>(Match.Server().GetRandom().Below(1000));
        Match.Step();
    }
    return Record;
}

} // namespace

TEST_CASE("a late joiner sees the damage, in memory and on real sockets") {
    const bool RealSockets = GENERATE(false, true);
    TestMatch Match{MakeDuel(), "Yard", {.Seed = 7, .Latency = 80ms, .Loss = 0.2, .RealSockets = RealSockets}};
    auto* Boss = Match.Server().SpawnActor<Hero>();
    Boss->Health = 40;
    auto& Red = Match.Join("?Name=Red");
    CHECK_FALSE(Red.IsPlaying());
    REQUIRE(Match.Settle());

    CHECK(Red.IsPlaying());
    CHECK(Red.Replica(Boss)->Health == 40);
    CHECK(Red.Replica(Boss) != Boss);
    CHECK(Red.Replica(Boss->Charm) == Red.Replica(Boss)->Charm);
    CHECK(Match.Differences().empty());
    CHECK(Match.Warnings().empty());
    CHECK((Red.GetServerController()->GetAddress() == "127.0.0.1") == RealSockets);
}

TEST_CASE("the same seed gives the same run, and another seed another") {
    const auto First = RecordRun(5);
    CHECK(First.size() > 200);
    CHECK(RecordRun(5) == First);
    CHECK(RecordRun(6) != First);
}

TEST_CASE("a match that cannot start throws the cause") {
    CHECK_THROWS_WITH(TestMatch(MakeDuel(), "Nowhere"), ContainsSubstring("Nowhere"));
    CHECK_THROWS_AS(TestMatch(MakeDuel(), "", {.TickRate = -1}), std::runtime_error);
}

TEST_CASE("the host is dedicated unless it is told to listen") {
    CHECK(TestMatch{MakeDuel()}.Server().GetNetMode() == NetMode::DedicatedServer);
    CHECK(TestMatch{MakeDuel(), "Yard?listen"}.Server().GetNetMode() == NetMode::ListenServer);

    TestMatch Match{MakeDuel(), "", {.Listen = true}};
    Match.Join();
    REQUIRE(Match.Settle());
    CHECK(CountPlayers(Match) == 2);
}

TEST_CASE("time passes in whole steps") {
    TestMatch Match{MakeDuel(), "", {.TickRate = 50, .FirstTick = 1000, .FirstId = ObjectId{70'000}}};
    CHECK(ToNumber(Match.Server().SpawnActor<Hero>()->GetId()) >= 70'000);
    int Ticks = 0;
    const Subscription Counting = Match.OnServerTick.Add([&Ticks] { ++Ticks; });

    Match.Step();
    CHECK(Match.Server().GetServerTick() == 1000);
    Match.Step(4);
    CHECK(Match.GetTime().count() == Catch::Approx(0.1));
    Match.RunFor(1s);
    CHECK(Ticks == 55);
    CHECK(Match.RunUntil([&Ticks] { return Ticks == 60; }));
    CHECK(Match.RunUntil([&Ticks] { return Ticks == 60; }, 0s));
    CHECK_FALSE(Match.RunUntil([] { return false; }, 30ms));
    CHECK(Ticks == 62);
}

TEST_CASE("a change takes the link's latency to arrive") {
    TestMatch Match{MakeDuel(), "", {.TickRate = 20}};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());

    Boss->Health = 1;
    Match.Step();
    CHECK(Red.Replica(Boss)->Health == 1);

    Match.SetLink({.Latency = 200ms});
    Boss->Health = 2;
    Match.Step(4);
    CHECK(Red.Replica(Boss)->Health == 1);
    Match.Step();
    CHECK(Red.Replica(Boss)->Health == 2);
}

TEST_CASE("one chosen packet is lost, and no other") {
    TestMatch Match{MakeDuel()};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());

    std::vector<int> Seen;
    const Subscription Frames = Red.OnFrame.Add([&] { Seen.push_back(Red.Replica(Boss)->Health); });
    const Traffic Before = Red.GetTraffic(Direction::ToClient);
    Red.DropPacket(Direction::ToClient, 2);
    for (int Health = 1; Health <= 5; ++Health) {
        Boss->Health = Health;
        Match.Step();
    }
    CHECK(Seen == std::vector{1, 2, 4, 5});
    CHECK(Red.GetTraffic(Direction::ToClient).Packets == Before.Packets + 5);
    CHECK(Red.GetTraffic(Direction::ToClient).Bytes > Before.Bytes);
}

TEST_CASE("settling waits for reliable calls and their answers") {
    TestMatch Match{MakeDuel(), "", {.Seed = GENERATE(1U, 2U, 3U, 4U, 5U), .Latency = 50ms, .Loss = 0.6}};
    const TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());

    std::vector<int> Asked(20);
    std::iota(Asked.begin(), Asked.end(), 0);
    for (const int Number : Asked) PawnOf(Red).Ask(Number);
    REQUIRE(Match.Settle());
    CHECK(PawnOf(Red).Heard == Asked);
}

TEST_CASE("settling waits for an unreliable call that is under way") {
    TestMatch Match{MakeDuel(), "", {.Latency = 400ms}};
    const TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());
    Red.GetServerController()->GetPawn<Hero>()->Shout(8);
    REQUIRE(Match.Settle());
    CHECK(PawnOf(Red).Heard == std::vector{8});
}

TEST_CASE("settling gives up at its limit in a game that never stops writing") {
    TestMatch Match{MakeDuel(), "", {.Latency = 100ms}};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    Match.Join();
    const Subscription Writing = Match.OnServerTick.Add([Boss] { ++Boss->Health; });
    CHECK_FALSE(Match.Settle(5s));
    CHECK(Match.GetTime().count() == Catch::Approx(5));
}

TEST_CASE("a budget limits what a client is sent") {
    const auto TimeToSettle = [](std::size_t Budget) {
        TestMatch Match{MakeDuel(), "", {.BytesPerSecond = Budget}};
        Match.Server().SpawnActor<Hero>()->Bag.Add({1, std::string(30'000, 'x')});
        Match.Join();
        REQUIRE(Match.Settle());
        return Match.GetTime();
    };
    CHECK(TimeToSettle(0) < 2s);
    CHECK(TimeToSettle(5000) > 5s);
}

TEST_CASE("a client that leaves is logged out at once, and one that drops at the timeout") {
    TestMatch Match{MakeDuel(), "", {.Latency = 50ms, .RealSockets = GENERATE(false, true)}};
    TestClient& Red = Match.Join();
    TestClient& Blue = Match.Join();
    REQUIRE(Match.Settle());

    Red.Leave();
    Blue.Drop();
    CHECK_FALSE(Red.IsPlaying());
    Match.RunFor(2s);
    CHECK(CountPlayers(Match) == 1);
    CHECK(Blue.GetWorld() == nullptr);

    REQUIRE(Match.Settle());
    CHECK(CountPlayers(Match) == 0);
    CHECK(Blue.GetFailure().empty());
}

TEST_CASE("a client that rejoins is the same player, unless it is given other options") {
    TestMatch Match{MakeDuel(), "", {.Latency = 50ms}};
    TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.Settle());
    Red.GetServerController()->GetPlayerState()->Score = 12;

    SECTION("after a drop") { Red.Drop(); }
    SECTION("after leaving") { Red.Leave(); }
    SECTION("while it is connected") {}
    Red.Rejoin();
    REQUIRE(Match.Settle());
    CHECK(Red.GetController()->GetPlayerState()->Score == 12);
    CHECK(CountPlayers(Match) == 1);

    Red.Rejoin("?Name=Other");
    REQUIRE(Match.Settle());
    CHECK(Red.GetController()->GetPlayerState()->Score == 0);
    CHECK(Red.GetController()->GetPlayerState()->GetPlayerName() == "Other");
}

TEST_CASE("a stalled client stands still and catches up, or is timed out") {
    TestMatch Match{MakeDuel()};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());

    Red.Stall();
    Boss->Health = 5;
    REQUIRE(Match.Settle());
    CHECK(Red.Replica(Boss)->Health == 100);

    SECTION("briefly") {
        Red.Resume();
        REQUIRE(Match.Settle());
        CHECK(Red.Replica(Boss)->Health == 5);
    }
    SECTION("for too long") {
        Match.RunFor(15s);
        Red.Resume();
        REQUIRE(Match.Settle());
        CHECK_FALSE(Red.IsPlaying());
        CHECK_FALSE(Red.GetFailure().empty());
    }
}

TEST_CASE("settling waits for a refusal, and for a travel") {
    TestMatch Match{MakeDuel(), "Yard?MaxPlayers=1", {.Latency = 100ms, .Loss = 0.2}};
    const TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());
    const TestClient& Blue = Match.Join();
    REQUIRE(Match.Settle());
    CHECK(Blue.GetName() == "Client2");
    CHECK_THAT(Blue.GetFailure(), ContainsSubstring("full"));

    REQUIRE(Match.GetGameInstance().ServerTravel(""));
    REQUIRE(Match.Settle());
    CHECK(Red.IsPlaying());
    CHECK(Red.GetWorld()->GetMapName().empty());
}

TEST_CASE("a client may be built from another game") {
    TestMatch Match{MakeDuel()};
    const TestClient& Stranger = Match.Join("", Game{"Duel"});
    REQUIRE(Match.Settle());
    CHECK_THAT(Stranger.GetFailure(), ContainsSubstring("DuelMode"));
}

TEST_CASE("a server that has stopped has no world to give") {
    TestMatch Match{MakeDuel()};
    const TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());
    Match.GetGameInstance().Disconnect("Closing time.");
    REQUIRE(Match.Settle());
    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Closing time."));
    CHECK_THROWS_AS(Match.Server(), std::logic_error);
}

TEST_CASE("each peer's log is kept under its name") {
    TestMatch Match{MakeDuel()};
    const TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.Settle());
    Match.Server().Log().Info("half time");
    Red.GetWorld()->Log().Warning("out of time");

    CHECK(Match.CountLogged(" time") == 2);
    CHECK(Match.Warnings() == Lines{"Red: out of time"});
    CHECK(Match.GetLog().back().Peer == "Red");
}
