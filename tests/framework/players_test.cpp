// Players once they are in: names, starts, possession, spectators, bots and leaving.

#include "recorded_game.h"

#include <set>

namespace recorded {
namespace {

std::string Repeat(std::string_view Text, int Count) {
    std::string Repeated;
    for (int Index = 0; Index < Count; ++Index) Repeated += Text;
    return Repeated;
}

/// The name of the start on which the player's pawn stands, or `none`.
std::string StartOf(const TestClient& Player) {
    const Hero& Body = PawnOf(Player);
    for (const PlayerStart* Start : Body.GetWorld()->GetActors<PlayerStart>()) {
        if (Start->GetActorLocation() == Body.GetActorLocation()) return Start->PlayerStartTag;
    }
    return "none";
}

TEST_CASE("a name is cut to twenty whole characters, and an empty one becomes Player and the id") {
    const auto [Given, Kept] = GENERATE(table<std::string, std::string>({{"", "Player1"},
                                                                         {"Zoë 山田", "Zoë 山田"},
                                                                         {Repeat("a", 21), Repeat("a", 20)},
                                                                         {Repeat("山", 25), Repeat("山", 20)},
                                                                         {Repeat("🎲", 25), Repeat("🎲", 20)},
                                                                         {"What%3F", "What?"},
                                                                         {"{} {0} %s", "{} {0} %s"},
                                                                         {"\n\t\x7F", "Player1"}}));
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Player = LogIn(Match, "?Name=" + Given);
    CHECK(StateOf(Player).GetPlayerName() == Kept);
    CHECK(NameOf(*Player.GetController()) == Kept);
}

TEST_CASE("a name cannot hold a line break, a terminal escape or broken UTF-8") {
    const std::string Unwanted = GENERATE("\n", "\r", "\x1B", "\xC2\x9B", "\xE2\x80\xA8", "\xFF", "\xC0\xAF");
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Player = LogIn(Match, "?Name=Red" + Unwanted + "[2J");
    const std::string Name = StateOf(Player).GetPlayerName();
    CHECK(Name.starts_with("Red"));
    CHECK(Name.find(Unwanted) == std::string::npos);
    CHECK(Match.CountLogged(Unwanted) == 0);
}

TEST_CASE("a PlayerState shows everyone the name, id, score and ping, and outlives its pawn") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    TestClient& Red = LogIn(Match, "?Name=Red");
    Red.SetLink({.Latency = 150ms});
    Match.RunFor(10s);
    Calls Seen{Match};
    Seen.Forget();

    StateOf(Red).SetPlayerName("Crimson\n");
    StateOf(Red).Score = 9;
    PawnOf(Red).Destroy();
    REQUIRE(Match.Settle());

    const PlayerState* Copy = Blue.Replica(&StateOf(Red));
    REQUIRE(Copy);
    CHECK(Copy->GetPlayerId() == 2);
    CHECK(Copy->Score == 9);
    CHECK(static_cast<double>(Copy->GetPing().count()) == Catch::Approx(300).margin(80));
    CHECK(Blue.Replica(&StateOf(Blue))->GetPing() < 80ms);
    CHECK_FALSE(Copy->GetPawn());
    CHECK_FALSE(Copy->GetController());
    Seen.Expect("Blue", {"Card.OnRep_PlayerName 'Red' to 'Crimson'"});
}

TEST_CASE("every machine lists the players in the same order, also after one has returned") {
    TestMatch Match{MakeGame(), "Yard"};
    TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Green = LogIn(Match, "?Name=Green");
    ModeOf(Match).AddBot("Bot");
    const std::string Secret = Red.GetGameInstance().GetReconnectSecret();
    Red.Leave();
    REQUIRE(Match.Settle());
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    Red.Rejoin("?Name=Red?Reconnect=" + Secret);
    REQUIRE(Match.Settle());

    const Lines OnServer = PlayersIn(Match.Server());
    CHECK(OnServer.size() == 4);
    for (const World* Home : {Red.GetWorld(), Green.GetWorld(), Blue.GetWorld()}) CHECK(PlayersIn(*Home) == OnServer);
}

TEST_CASE("players take the free starts in random order, and share one only when none is free") {
    std::set<std::string> FirstChoices;
    for (std::uint64_t Seed = 1; Seed <= 16; ++Seed) {
        TestMatch Match{MakeGame(), "Yard", {.Seed = Seed}};
        const std::vector Players{&Match.Join(), &Match.Join(), &Match.Join()};
        REQUIRE(Match.Settle());
        CHECK(std::set{StartOf(*Players[0]), StartOf(*Players[1]), StartOf(*Players[2])} ==
              std::set<std::string>{"North", "East", "South"});
        CHECK(StartOf(LogIn(Match, "")) != "none");
        FirstChoices.insert(StartOf(*Players[0]));
    }
    CHECK(FirstChoices.size() == 3);
}

TEST_CASE("a start is found by tag, then from memory, then by choice, and else is the origin") {
    TestMatch Match{MakeGame(), "Yard"};
    Calls Seen{Match};
    const TestClient& Red = LogIn(Match, "?Name=Red#East");
    PlayerController& Player = *Red.GetServerController();
    const auto Respawn = [&] {
        PawnOf(Red).Destroy();
        ModeOf(Match).RestartPlayer(Player);
    };
    CHECK(StartOf(Red) == "East");
    CHECK(ModeOf(Match).FindPlayerStart(Player, "South") == Match.Server().FindActor("SouthStart"));
    Respawn();
    CHECK(StartOf(Red) == "East");
    CHECK(Seen.Of("Server", {"Mode.ChoosePlayerStart"}) == Lines{});

    Match.Server().FindActor("EastStart")->Destroy();
    Match.Server().FindActor("SouthStart")->Destroy();
    Respawn();
    CHECK(StartOf(Red) == "North");
    CHECK(StartOf(LogIn(Match, "#Nowhere")) == "North");

    Match.Server().FindActor("NorthStart")->Destroy();
    Respawn();
    CHECK(PawnOf(Red).GetActorLocation() == glm::vec3{0});
}

TEST_CASE("restarting a player spawns a pawn only if it has none") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const Ref<Hero> First = &PawnOf(Red);
    ModeOf(Match).RestartPlayer(*Red.GetServerController());
    CHECK(Match.Server().GetActors<Hero>() == std::vector{First.Get()});

    std::vector<bool> HadPawn;
    const Subscription Listening = Red.GetGameInstance().GetLocalPlayer()->OnPawnChanged.Add(
        [&HadPawn](const Pawn* Body) { HadPawn.push_back(Body != nullptr); });
    First->Destroy();
    REQUIRE(Match.Settle());
    ModeOf(Match).RestartPlayerAtTransform(*Red.GetServerController(), {{0, 0, 7}});
    REQUIRE(Match.Settle());
    CHECK(HadPawn == std::vector{false, true});
    CHECK(Red.GetController()->GetPawn()->GetActorLocation().z == Catch::Approx(7));
}

TEST_CASE("possessing ends both earlier pairings first, and moves ownership, PlayerState and autonomy") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    REQUIRE(Match.Settle());
    const Ref<Hero> Left = &PawnOf(Red);
    const Ref<Hero> Taken = &PawnOf(Blue);
    Calls Seen{Match};
    Seen.Forget();

    REQUIRE(Red.GetServerController()->Possess(*Taken));
    REQUIRE(Match.Settle());
    Seen.Expect("Server", {"Hero.UnPossessed", "Hero.UnPossessed", "Hero.PossessedBy Red", "Seat.OnPossess Red"});
    CHECK(Seen.Of("Server", {"Seat.OnUnPossess"}).size() == 2);
    const Lines Hooks{"Seat.OnRep_Pawn", "Seat.OnPossess", "Seat.OnUnPossess", "Hero.PossessedBy", "Hero.UnPossessed"};
    CHECK(Seen.Of("Red", Hooks) == Lines{"Seat.OnRep_Pawn set"});
    CHECK(Seen.Of("Blue", Hooks) == Lines{"Seat.OnRep_Pawn null"});

    CHECK(Taken->GetOwner() == Red.GetServerController());
    CHECK(Taken->GetRemoteRole() == NetRole::AutonomousProxy);
    CHECK_FALSE(Taken->IsLocallyControlled());
    CHECK(Red.Replica(Taken)->IsLocallyControlled());
    CHECK(Red.Replica(Taken)->GetLocalRole() == NetRole::AutonomousProxy);
    CHECK(Blue.Replica(Taken)->GetLocalRole() == NetRole::SimulatedProxy);
    CHECK(NameOf(Blue.Replica(Taken)->GetPlayerState()) == "Red");
    CHECK_FALSE(Blue.Replica(Taken)->GetController());
    CHECK_FALSE(Left->GetOwner());
    CHECK_FALSE(Left->GetPlayerState());
    CHECK(Red.Replica(Left)->GetLocalRole() == NetRole::SimulatedProxy);
    CHECK_FALSE(StateOf(Blue).GetPawn());
}

TEST_CASE("a client cannot possess or unpossess") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const Ref<Hero> Spare = Match.Server().SpawnActor<Hero>();
    REQUIRE(Match.Settle());

    CHECK_FALSE(Red.GetController()->Possess(*Red.Replica(Spare)));
    Red.GetController()->UnPossess();
    CHECK(Match.Warnings().size() == 2);
    CHECK(Match.Differences() == Lines{});
}

TEST_CASE("a spectator-only player has a spectator pawn that nobody else holds, and never restarts") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Owl = LogIn(Match, "?Name=Owl?SpectatorOnly");
    StateOf(Owl).SetIsSpectator(false);
    ModeOf(Match).RestartPlayer(*Owl.GetServerController());
    REQUIRE(Match.Settle());

    Calls{Match}.Expect("Server",
                        {"Mode.InitNewPlayer Red", "Mode.SpawnDefaultPawnFor Red", "Mode.InitNewPlayer Owl watches"});
    CHECK(Red.Replica(&StateOf(Owl))->IsSpectator());
    CHECK(Owl.Replica(&PawnOf(Red)));
    REQUIRE(Owl.GetController()->GetSpectatorPawn());
    CHECK(Owl.GetController()->GetSpectatorPawn()->GetLocalRole() == NetRole::Authority);
    CHECK_FALSE(Match.Server().FindActor<SpectatorPawn>());
    CHECK_FALSE(Red.GetWorld()->FindActor<SpectatorPawn>());
}

TEST_CASE("a player who starts as a spectator swaps the spectator pawn for a real one on restarting") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).StartPlayersAsSpectators = true;
    const TestClient& Red = LogIn(Match, "?Name=Red");
    CHECK(Red.GetController()->GetSpectatorPawn());
    CHECK_FALSE(StateOf(Red).GetPawn());

    ModeOf(Match).RestartPlayer(*Red.GetServerController());
    REQUIRE(Match.Settle());
    CHECK_FALSE(StateOf(Red).IsSpectator());
    CHECK(Red.GetController()->GetPawn<Hero>());
    CHECK_FALSE(Red.GetWorld()->FindActor<SpectatorPawn>());
}

TEST_CASE("each player's own machine has one HUD, which knows its player in BeginPlay") {
    TestMatch Match{MakeGame(), "Yard?Name=Host", {.Listen = true}};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    ModeOf(Match).HUDClass = nullptr;
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    REQUIRE(Match.Settle());

    Calls{Match}.Expect("Server", {"Display.BeginPlay Host"});
    Calls{Match}.Expect("Red", {"Display.BeginPlay Red"});
    CHECK(Red.GetController()->GetHUD<Display>());
    CHECK_FALSE(Red.GetServerController()->GetHUD());
    CHECK_FALSE(Blue.GetWorld()->FindActor<HUD>());
}

TEST_CASE("a bot is a player to the clients, runs its calls on the server and goes with its controller") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    Calls Seen{Match};
    Seen.Forget();
    const Ref<AIController> Bot = ModeOf(Match).AddBot("Tin");
    REQUIRE(Match.Settle());

    const Ref<Hero> Body = Bot->GetPawn<Hero>();
    REQUIRE(Body);
    CHECK(Body->IsLocallyControlled());
    CHECK(Body->GetRemoteRole() == NetRole::SimulatedProxy);
    CHECK(Body->Ask(1) == CallResult::RanLocally);
    CHECK(Red.Replica(Body)->GetPlayerState()->IsABot());
    CHECK_FALSE(StateOf(Red).IsABot());
    Seen.Expect("Red", {"Hero.BeginPlay Tin"});
    CHECK(Seen.Of("Server", {"Mode.Login", "Mode.PostLogin", "Hero.PossessedBy"}) == Lines{"Hero.PossessedBy Tin"});

    Bot->Destroy();
    REQUIRE(Match.Settle());
    CHECK(PlayersIn(*Red.GetWorld()) == Lines{"Red"});
}

TEST_CASE("leaving destroys the pawn, calls Logout and then removes the PlayerState") {
    TestMatch Match{MakeGame(), "Yard"};
    TestClient& Red = LogIn(Match, "?Name=Red");
    SECTION("the player leaves") { Red.Leave(); }
    SECTION("the server destroys the controller") { Red.GetServerController()->Destroy(); }
    REQUIRE(Match.Settle());

    const Lines Order = Calls{Match}.Of("Server", {"Hero.EndPlay", "Mode.Logout", "Card.EndPlay"});
    REQUIRE(Order.size() == 3);
    CHECK(Order[0] == "Hero.EndPlay Red with 0");
    CHECK(Order[1] == "Mode.Logout Red");
    CHECK(Order[2].starts_with("Card.EndPlay Red"));
    Calls{Match}.Expect("Server", {"Door.RegisterPlayer", "Door.UnregisterPlayer"});
    CHECK_FALSE(Red.IsPlaying());
    CHECK_FALSE(Match.Server().FindActor<PlayerController>());
}

TEST_CASE("a kept pawn waits unpossessed, and its player returns to it with the old PlayerState") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).KeepsPawns = true;
    TestClient& Red = LogIn(Match, "?Name=Red");
    const Ref<Hero> Body = &PawnOf(Red);
    const std::string Secret = Red.GetGameInstance().GetReconnectSecret();
    Calls Seen{Match};
    Seen.Forget();

    Red.Leave();
    REQUIRE(Match.Settle());
    REQUIRE(Body);
    CHECK_FALSE(Body->GetController());
    Red.Rejoin("?Name=Red?Reconnect=" + Secret);
    REQUIRE(Match.Settle());
    CHECK(&PawnOf(Red) == Body.Get());
    Seen.Expect("Server", {"Mode.ShouldKeepPawn Red", "Hero.UnPossessed", "Mode.Logout Red",
                           "Card.EndPlay Red RemovedFromWorld", "Card.OnCarriedOver Red", "Mode.PostLogin Red"});
}

} // namespace
} // namespace recorded
