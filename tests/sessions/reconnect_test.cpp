#include "sessions/voyage.h"

using namespace voyage;

TEST_CASE("a player who returns gets the PlayerState back, with its components and subobjects") {
    const bool RealSockets = GENERATE(false, true);
    TestMatch Match{MakeGame(), "Port", {.Latency = 40ms, .Loss = 0.2, .RealSockets = RealSockets}};
    TestClient& Red = Match.Join("?Name=Red");
    const TestClient& Blue = Match.Join("?Name=Blue");
    Settle(Match);
    Decorate(SailorOf(Red), 7);
    const int Id = SailorOf(Red).GetPlayerId();

    Red.Drop();
    REQUIRE(Match.RunUntil([&] { return DiaryOf(Match).Count("logout") == 1; }));
    Settle(Match);
    CHECK(GetGameState(*Blue.GetWorld())->GetPlayers().size() == 1);

    Red.Rejoin();
    Settle(Match);
    CHECK(SailorOf(Red).GetPlayerId() == Id);
    CheckCarriedOver(&SailorOf(Red), 7);
    CheckCarriedOver(Red.Replica(&SailorOf(Red)), 7);
    CheckCarriedOver(Blue.Replica(&SailorOf(Red)), 7);
    CHECK(DiaryOf(Match).Count("returned") == 1);
    CHECK(Match.Warnings() == Lines{});
}

TEST_CASE("a player who returns before the drop is noticed takes the old connection's place on a full server") {
    TestMatch Match{MakeGame(), "Port?MaxPlayers=1"};
    TestClient& Red = Match.Join("?Name=Red");
    Settle(Match);
    Decorate(SailorOf(Red), 3);
    DiaryOf(Match).Entries.clear();

    Red.Rejoin();
    REQUIRE(Match.Settle(2s));
    CheckCarriedOver(&SailorOf(Red), 3);
    CHECK(DiaryOf(Match).Entries == Lines{"logout", "asked on Port", "returned", "login"});
    CHECK(Match.Server().GetActors<Pawn>().size() == 1);
}

TEST_CASE("a saved secret works from another machine, and the first is told that it was replaced") {
    TestMatch Match{MakeGame(), "Port"};
    const TestClient& Desk = Match.Join("?Name=Red");
    Settle(Match);
    Decorate(SailorOf(Desk), 5);
    const std::string Secret = Desk.GetGameInstance().GetReconnectSecret();
    REQUIRE(Secret.size() == 32);

    const TestClient& Laptop = Match.Join("?Name=Other?Reconnect=" + Secret);
    Settle(Match);
    CHECK(DiaryOf(Desk).Failures == std::vector{NetworkFailure::Replaced});
    CHECK(SailorOf(Laptop).GetPlayerName() == "Red");
    CheckCarriedOver(&SailorOf(Laptop), 5);
    CHECK(Match.CountLogged(Secret) == 0);
}

TEST_CASE("neither the name nor a wrong secret gets a PlayerState back") {
    const std::string Proof = GENERATE("", "?Reconnect", "?Reconnect=00000000000000000000000000000000");
    TestMatch Match{MakeGame(), "Port"};
    TestClient& Red = Match.Join("?Name=Red");
    Settle(Match);
    Decorate(SailorOf(Red), 9);
    Red.Leave();
    Settle(Match);

    const TestClient& Namesake = Match.Join("?Name=Red" + Proof);
    Settle(Match);
    CHECK(SailorOf(Namesake).Level == 0);

    Red.Rejoin();
    Settle(Match);
    CheckCarriedOver(&SailorOf(Red), 9);
}

TEST_CASE("secrets do not follow from the seed") {
    Lines Secrets;
    for (int Round = 0; Round < 2; ++Round) {
        TestMatch Match{MakeGame(), "Port", {.Seed = 5}};
        const TestClient& Red = Match.Join();
        Settle(Match);
        Secrets.push_back(Red.GetGameInstance().GetReconnectSecret());
    }
    CHECK(Secrets[0] != Secrets[1]);
}

TEST_CASE("a PlayerState is kept only until the reconnect timeout") {
    const bool InTime = GENERATE(true, false);
    Game Played = MakeGame();
    Played.Settings.ReconnectTimeout = 10s;
    TestMatch Match{Played, "Port"};
    TestClient& Red = Match.Join();
    Settle(Match);
    SailorOf(Red).Level = 4;

    Red.Leave();
    Match.RunFor(InTime ? 9s : 11s);
    Red.Rejoin();
    Settle(Match);
    CHECK(SailorOf(Red).Level == (InTime ? 4 : 0));
}

TEST_CASE("the oldest PlayerState makes room when too many are kept") {
    Game Played = MakeGame();
    Played.Settings.MaxInactivePlayers = 2;
    TestMatch Match{Played, "Port"};
    const std::vector<TestClient*> Clients{&Match.Join(), &Match.Join(), &Match.Join()};
    Settle(Match);
    for (TestClient* Each : Clients) {
        SailorOf(*Each).Level = 1;
        Each->Leave();
        Match.RunFor(1s);
    }
    for (TestClient* Each : Clients) Each->Rejoin();
    Settle(Match);
    CHECK(SailorOf(*Clients[0]).Level == 0);
    CHECK(SailorOf(*Clients[1]).Level == 1);
    CHECK(SailorOf(*Clients[2]).Level == 1);
}

TEST_CASE("a player who is kicked, even from inside its own call, starts afresh") {
    TestMatch Match{MakeGame(), "Port"};
    TestClient& Red = Match.Join();
    Settle(Match);
    SailorOf(Red).Level = 4;
    Red.GetController<Helm>()->Resign();
    Red.GetController<Helm>()->Report("too late");
    Settle(Match);
    CHECK(Red.GetFailure() == "You resigned.");
    CHECK(DiaryOf(Match).Count("too late on Port") == 0);

    Red.Rejoin();
    Settle(Match);
    CHECK(SailorOf(Red).Level == 0);
}

TEST_CASE("a refused return leaves the PlayerState for the next try") {
    TestMatch Match{MakeGame(), "Port?MaxPlayers=1"};
    TestClient& Red = Match.Join();
    Settle(Match);
    Decorate(SailorOf(Red), 6);
    Red.Leave();
    Settle(Match);
    TestClient& Blue = Match.Join();
    Settle(Match);

    Red.Rejoin();
    Settle(Match);
    CHECK(Red.GetFailure() == "Server full.");
    Blue.Leave();
    Settle(Match);
    Red.Rejoin();
    Settle(Match);
    CheckCarriedOver(&SailorOf(Red), 6);
}

TEST_CASE("a client that connects again gets the world as it is now, and a new pawn") {
    TestMatch Match{MakeGame(), "Isle", {.Latency = 50ms, .Loss = 0.1}};
    TestClient& Red = Match.Join();
    Crate* Gold = Match.Server().FindActor<Crate>("Gold");
    const Ref<Purse> Pouch = Gold->AddComponent<Purse>();
    Settle(Match);
    REQUIRE(Red.Replica(Pouch));
    const ObjectId OldPawn = Red.GetController()->GetPawn()->GetId();

    Red.Leave();
    Settle(Match);
    Pouch->Destroy();
    Match.Server().FindActor<Crate>("Rum")->Destroy();
    Red.Rejoin("");
    Settle(Match);

    CHECK(Red.GetWorld()->GetActors<Crate>() == std::vector{Red.Replica(Gold)});
    CHECK_FALSE(Red.Replica(Gold)->FindComponent<Purse>());
    const Pawn* Body = Red.GetGameInstance().GetLocalPlayer()->GetPawn();
    REQUIRE(Body);
    CHECK(Body->GetId() != OldPawn);
    CHECK(Body->IsLocallyControlled());
}

TEST_CASE("a player who was away during a travel returns on the new map") {
    TestMatch Match{MakeGame(), "Port"};
    TestClient& Red = Match.Join();
    Settle(Match);
    Decorate(SailorOf(Red), 2);
    Red.Leave();
    Settle(Match);
    REQUIRE(Match.GetGameInstance().ServerTravel("Isle"));
    Settle(Match);

    Red.Rejoin();
    Settle(Match);
    CHECK(Red.GetWorld()->GetMapName() == "Isle");
    CheckCarriedOver(Red.Replica(&SailorOf(Red)), 2);
}

TEST_CASE("a reference to a PlayerState reads null while its player is away, and again on every machine afterwards") {
    TestMatch Match{MakeGame(), "Port", {.Latency = 40ms, .Loss = 0.2}};
    TestClient& Red = Match.Join();
    const TestClient& Blue = Match.Join();
    Settle(Match);
    Crate* Fish = Match.Server().FindActor<Crate>();
    Fish->Finder = &SailorOf(Red);
    Settle(Match);

    Red.Leave();
    Settle(Match);
    CHECK_FALSE(Fish->Finder);
    CHECK_FALSE(Blue.Replica(Fish)->Finder);

    // The second return comes before the server has noticed the drop.
    for (int Round = 0; Round < 2; ++Round) {
        Red.Rejoin();
        Settle(Match);
        REQUIRE(Fish->Finder.Get() == &SailorOf(Red));
        for (const TestClient* Each : {&std::as_const(Red), &Blue}) {
            REQUIRE(Each->Replica(Fish)->Finder);
            CHECK(Each->Replica(Fish)->Finder.Get() == Each->Replica(&SailorOf(Red)));
        }
    }
}
