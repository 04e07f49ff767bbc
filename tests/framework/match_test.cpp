// The life of a match from login to logout, each part on a bad simulated link and over ENet.

#include "recorded_game.h"

namespace recorded {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Runs the calling test once for each kind of link.
TestOptions EitherLink() {
    const bool OverENet = GENERATE(false, true);
    UNSCOPED_INFO((OverENet ? "over ENet" : "on the simulated link"));
    if (OverENet) return {.RealSockets = true};
    return {.Seed = 7, .Latency = 60ms, .Jitter = 20ms, .Loss = 0.2, .Duplication = 0.05, .Reordering = 0.05};
}

TEST_CASE("a client logs in and gets a controller, a PlayerState and a pawn") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    const TestClient& Red = Match.Join("?Name=Red#North");
    REQUIRE(Match.Settle());

    REQUIRE(Red.IsPlaying());
    CHECK(Red.GetWorld()->GetMapName() == "Yard");
    const PlayerController* Own = Red.GetController();
    REQUIRE(Own);
    CHECK(NameOf(*Own) == "Red");
    REQUIRE(Own->GetPawn());
    CHECK(Own->GetPawn() == Red.Replica(&PawnOf(Red)));
    CHECK(Own->GetPawn()->GetActorLocation().x == Catch::Approx(10));
    CHECK(Match.Warnings() == Lines{});
}

TEST_CASE("an actor that the server spawns and destroys comes and goes on every client") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Blue = LogIn(Match, "?Name=Blue");

    const Ref<Enemy> Boss = Match.Server().SpawnActor<Enemy>({{1, 2, 3}}, [](Enemy& New) { New.Health = 40; });
    REQUIRE(Match.Settle());
    for (const TestClient* Player : {&Red, &Blue}) {
        REQUIRE(Player->Replica(Boss));
        CHECK(Player->Replica(Boss)->GetActorLocation().z == Catch::Approx(3));
    }

    Boss->Destroy();
    REQUIRE(Match.Settle());
    for (const TestClient* Player : {&Red, &Blue}) {
        CHECK_FALSE(Player->GetWorld()->FindActor<Enemy>());
        Calls{Match}.Expect(Player->GetName(),
                            {"Enemy.OnRep_Health 100 to 40", "Enemy.BeginPlay 40", "Enemy.EndPlay Destroyed"});
    }
}

TEST_CASE("a late joiner sees the players, scores and places as they are now") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    StateOf(Red).Score = 3;
    PawnOf(Red).Shout(1);
    REQUIRE(Match.Settle());
    StateOf(Red).Score = 5;
    PawnOf(Red).SetActorLocation({4, 5, 6});
    REQUIRE(Match.Settle());

    const TestClient& Blue = Match.Join("?Name=Blue");
    REQUIRE(Match.Settle());
    REQUIRE(Blue.Replica(&PawnOf(Red)));
    CHECK(Blue.Replica(&PawnOf(Red))->GetActorLocation().y == Catch::Approx(5));
    CHECK(PlayersIn(*Blue.GetWorld()) == Lines{"Red", "Blue"});
    CHECK(Calls{Match}.Of("Blue", {"Card.OnRep_Score", "Hero.Shout"}) == Lines{"Card.OnRep_Score 0 to 5"});
}

TEST_CASE("placed actors that were destroyed before a client joined never exist for it") {
    TestMatch Match{MakeGame(), "Cave", EitherLink()};
    Match.Server().FindActor("Bat")->Destroy();
    Match.Step();
    Match.Server().FindActor("Troll")->Destroy();
    Match.Server().FindActor<Enemy>("Rat")->Health = 15;

    const TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.Settle());
    CHECK(Red.GetWorld()->GetActors<Enemy>() == std::vector{Red.GetWorld()->FindActor<Enemy>("Rat")});
    CHECK(Calls{Match}.Of("Red", {"Enemy.BeginPlay", "Enemy.EndPlay"}) == Lines{"Enemy.BeginPlay 15"});
}

TEST_CASE("a notify runs once for a change, with the old value, and not on a dedicated server") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    LogIn(Match, "?Name=Red");
    const Ref<Enemy> Boss = Match.Server().SpawnActor<Enemy>();
    for (const int Health : {100, 60, 60, 25}) {
        REQUIRE(Match.Settle());
        Boss->Health = Health;
    }
    REQUIRE(Match.Settle());
    Match.RunFor(1s);

    const Calls Seen{Match};
    Seen.Expect("Red", {"Enemy.OnRep_Health 100 to 60", "Enemy.OnRep_Health 60 to 25"});
    CHECK(Seen.Of("Server", {"Enemy.OnRep_Health"}) == Lines{});
}

TEST_CASE("a listen server's own player gets a notify with the old value, as a client does") {
    TestOptions Options = EitherLink();
    Options.Listen = true;
    TestMatch Match{MakeGame(), "Yard", Options};
    LogIn(Match, "?Name=Red");
    const Ref<Enemy> Boss = Match.Server().SpawnActor<Enemy>();
    REQUIRE(Match.Settle());

    Boss->Angry = true;
    REQUIRE(Match.Settle());
    for (const char* Peer : {"Server", "Red"}) Calls{Match}.Expect(Peer, {"Enemy.OnRep_Angry false to true"});
}

TEST_CASE("each kind of RPC runs where it should, once and in order") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    REQUIRE(Match.Settle());

    Lines OnServer;
    Lines OnOwner;
    Lines OnOthers;
    for (int Number = 0; Number < 20; ++Number) {
        CHECK(Red.Replica(&PawnOf(Red))->Ask(Number) == CallResult::Sent);
        PawnOf(Red).Tell(Number);
        PawnOf(Red).Shout(Number);
        OnServer.push_back(fmt::format("Hero.Ask {}", Number));
        OnOwner.push_back(fmt::format("Hero.Tell {}", Number));
        OnOwner.push_back(fmt::format("Hero.Shout {}", Number));
        OnOthers.push_back(OnOwner.back());
        Match.Step();
    }
    CHECK(Blue.Replica(&PawnOf(Red))->Ask(99) == CallResult::NotOwner);
    REQUIRE(Match.Settle());

    const Calls Seen{Match};
    CHECK(Seen.Of("Server", {"Hero.Ask", "Hero.Tell"}) == OnServer);
    CHECK(Seen.Of("Server", {"Hero.Shout"}) == OnOthers);
    CHECK(Seen.Of("Red", {"Hero.Ask", "Hero.Tell", "Hero.Shout"}) == OnOwner);
    CHECK(Seen.Of("Blue", {"Hero.Ask", "Hero.Tell", "Hero.Shout"}) == OnOthers);
}

TEST_CASE("a call that fails its validation logs the caller out and does not run") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    REQUIRE(Match.Settle());

    Red.Replica(&PawnOf(Red))->Ask(5000);
    REQUIRE(Match.RunUntil([&Red] { return !Red.IsPlaying(); }));
    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Ask"));
    CHECK(Calls{Match}.Of("Server", {"Hero.Ask", "Mode.Logout"}) == Lines{"Mode.Logout Red"});
}

TEST_CASE("a player who leaves or falls silent is logged out, and the others play on") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    REQUIRE(Match.Settle());

    const bool SaysGoodbye = GENERATE(true, false);
    SaysGoodbye ? Red.Leave() : Red.Drop();
    REQUIRE(Match.RunUntil([&Match] { return ModeOf(Match).GetNumPlayers() == 1; }, SaysGoodbye ? 2s : 10s));
    REQUIRE(Match.Settle());

    Calls{Match}.Expect("Server", {"Mode.Logout Red"});
    REQUIRE(Blue.IsPlaying());
    CHECK(PlayersIn(*Blue.GetWorld()) == Lines{"Blue"});
    CHECK(Blue.GetWorld()->GetActors<Hero>() == std::vector{Blue.Replica(&PawnOf(Blue))});
}

TEST_CASE("a leaver's pawn reads its PlayerState's last values as it ends, on the server and on a client") {
    TestMatch Match{MakeGame(), "Yard", EitherLink()};
    TestClient& Red = LogIn(Match, "?Name=Red");
    LogIn(Match, "?Name=Blue");
    StateOf(Red).Score = 12;
    REQUIRE(Match.Settle());

    Red.Leave();
    REQUIRE(Match.Settle());
    for (const char* Peer : {"Server", "Blue"}) Calls{Match}.Expect(Peer, {"Hero.EndPlay Red with 12"});
}

TEST_CASE("a client that loses a fifth of its packets stays through five idle minutes") {
    TestMatch Match{MakeGame(), "Yard", {.Seed = 3, .Latency = 100ms, .Loss = 0.2}};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    Match.RunFor(5min);
    CHECK(Red.IsPlaying());
}

} // namespace
} // namespace recorded
