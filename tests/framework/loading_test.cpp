// Net modes, the loading of a map, the start of play and the stages of a match.

#include "recorded_game.h"

#include <cmath>

namespace recorded {
namespace {

using Catch::Matchers::ContainsSubstring;

/// One instance by itself, whose calls are recorded as those of `Server`.
struct Solo {
    explicit Solo(const Game& Played = MakeGame()) {
        const auto Keep = [this](LogLevel Level, std::string_view Text) {
            Log.push_back({Level, "Server", std::string{Text}});
        };
        Instance = Played.CreateInstance({.Log = Logger::ToCallback(LogLevel::Info, Keep), .Port = 0}).value();
    }

    std::vector<LogLine> Log;
    Calls Seen{Log};
    GameInstancePtr Instance;
};

template <class T>
std::size_t CountOf(const World& Home) {
    return Home.GetActors<T>().size();
}

TEST_CASE("every kind of host runs the same game, and only a dedicated server has no player of its own") {
    const NetMode Mode = GENERATE(NetMode::Standalone, NetMode::ListenServer, NetMode::DedicatedServer);
    const Solo Host;
    REQUIRE(Host.Instance->Host("Yard?Name=Host", Mode));
    Host.Instance->Tick(33ms);

    const World& Home = *Host.Instance->GetWorld();
    const std::size_t Players = Mode == NetMode::DedicatedServer ? 0 : 1;
    CHECK(Home.GetNetMode() == Mode);
    CHECK(Home.HasBegunPlay());
    CHECK((Host.Instance->GetListenPort() == 0) == (Mode == NetMode::Standalone));
    CHECK(Host.Instance->GetLocalPlayers().size() == Players);
    CHECK(PlayersIn(Home) == Lines(Players, "Host"));
    CHECK(CountOf<Hero>(Home) == Players);
    CHECK(CountOf<Display>(Home) == Players);
    CHECK(Host.Instance->AddLocalPlayer("?Name=Guest").has_value() == (Mode != NetMode::DedicatedServer));
    CHECK(CountOf<Hero>(Home) == 2 * Players);
}

TEST_CASE("each framework class exists only on the machines that need it") {
    TestMatch Match{MakeGame(), "Yard"};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    LogIn(Match, "?Name=Blue");
    ModeOf(Match).AddBot("Bot");
    REQUIRE(Match.Settle());

    const auto Census = [](const World& Home) {
        return fmt::format("{} mode, {} session, {} state, {} players, {} controllers, {} AI, {} pawns, {} HUD",
                           CountOf<GameModeBase>(Home), CountOf<GameSession>(Home), CountOf<GameStateBase>(Home),
                           CountOf<PlayerState>(Home), CountOf<PlayerController>(Home), CountOf<AIController>(Home),
                           CountOf<Pawn>(Home), CountOf<HUD>(Home));
    };
    CHECK(Census(Match.Server()) == "1 mode, 1 session, 1 state, 3 players, 2 controllers, 1 AI, 3 pawns, 0 HUD");
    CHECK(Census(*Red.GetWorld()) == "0 mode, 0 session, 1 state, 3 players, 1 controllers, 0 AI, 3 pawns, 1 HUD");
    CHECK(Red.GetWorld()->GetNetMode() == NetMode::Client);
    CHECK(GetGameInstance(*Red.GetWorld()) == &Red.GetGameInstance());
    CHECK(Red.GetController()->GetLocalPlayer() == Red.GetGameInstance().GetLocalPlayer());
    CHECK_FALSE(Red.GetServerController()->GetLocalPlayer());
}

TEST_CASE("an instance starts, loads its first map and shuts down in order") {
    Solo Host;
    REQUIRE(Host.Instance->StartGameInstance("Yard?Name=Host", NetMode::Standalone));
    Host.Instance.reset();

    Host.Seen.Expect("Server", {"Instance.Init", "Instance.PreLoadMap Yard", "Mode.PostActorCreated", "Part.OnRegister",
                                "Door.PostActorCreated", "Mode.InitGame", "Scenery.PreInitializeComponents",
                                "Part.InitializeComponent", "Mode.Login Host", "Mode.PostLogin Host", "Mode.StartPlay",
                                "Scenery.BeginPlay", "Instance.PostLoadMap Yard", "Instance.OnStart",
                                "Scenery.EndPlay Quit", "Instance.Shutdown"});
    Host.Seen.Expect("Server", {"Mode.InitGame", "Board.PostActorCreated", "Mode.InitGameState", "Mode.Login Host"});
}

TEST_CASE("loading a map ends the old world first, and the local player gets a new controller") {
    Solo Host;
    REQUIRE(Host.Instance->LoadMap("Yard?Name=Host"));
    Host.Instance->Tick(33ms);
    LocalPlayer* Player = Host.Instance->GetLocalPlayer();
    const Ref<PlayerController> Old = Player->GetPlayerController();
    std::vector<PlayerController*> Announced;
    const Subscription Listening =
        Player->OnControllerChanged.Add([&Announced](PlayerController* New) { Announced.push_back(New); });
    Host.Seen.Forget();

    REQUIRE(Host.Instance->LoadMap("Cave?Name=Host"));
    Host.Instance->Tick(33ms);
    Host.Seen.Expect("Server",
                     {"Instance.PreLoadMap Cave", "Scenery.EndPlay LevelTransition", "Mode.PostActorCreated",
                      "Mode.InitGame", "Mode.PostLogin Host", "Scenery.BeginPlay", "Instance.PostLoadMap Cave"});
    CHECK(Host.Instance->GetLocalPlayer() == Player);
    CHECK_FALSE(Old);
    REQUIRE(Player->GetPlayerController());
    REQUIRE_FALSE(Announced.empty());
    CHECK(Announced.back() == Player->GetPlayerController());
}

class PortReader : public GameModeBase {
public:
    std::uint16_t Port = 0;

private:
    void InitGame(const Url& /*Options*/) override { Port = GetGameInstance(*this)->GetListenPort(); }
};

TEST_CASE("a map that is loaded with ?listen already listens in InitGame") {
    Game Played = MakeGame();
    Played.Register<PortReader>("PortReader");
    const Solo Host{Played};
    REQUIRE(Host.Instance->LoadMap("Yard?game=PortReader?listen"));
    CHECK(Host.Instance->GetWorld()->GetNetMode() == NetMode::ListenServer);
    CHECK(GetGameMode<PortReader>(*Host.Instance->GetWorld())->Port != 0);
}

TEST_CASE("a URL's options reach the GameMode and the session in any letter case") {
    TestMatch Match{MakeGame(), "Yard?maxplayers=5?MAXSPECTATORS=1?Laps=3?Night"};
    CHECK(SessionOf(Match).GetMaxPlayers() == 5);
    CHECK(SessionOf(Match).GetMaxSpectators() == 1);
    CHECK(ModeOf(Match).MapOptions.GetOption("laps") == "3");
    CHECK(ModeOf(Match).MapOptions.GetFlag("night"));

    const TestClient& Owl = LogIn(Match, "?nAmE=Owl?spectatoronly?Team=2#East");
    CHECK(StateOf(Owl).GetPlayerName() == "Owl");
    CHECK(StateOf(Owl).IsOnlyASpectator());
    CHECK(ModeOf(Match).LastRequest.Options.GetOption("TEAM") == "2");
    CHECK(ModeOf(Match).LastRequest.Options.Portal == "East");
}

TEST_CASE("the GameMode comes from the URL, else the map, else the settings") {
    const auto ChosenFor = [](const Game& Played, std::string_view Where) {
        return GetGameMode(TestMatch{Played, Where}.Server())->GetClass().GetName();
    };
    Game Played = MakeGame();
    CHECK(ChosenFor(Played, "Arena?GAME=rules") == "Rules");
    CHECK(ChosenFor(Played, "Arena") == "MatchRules");
    CHECK(ChosenFor(Played, "Yard") == "Rules");
    Played.Settings.DefaultGameMode = nullptr;
    CHECK(ChosenFor(Played, "Yard") == "GameModeBase");
}

TEST_CASE("a URL that cannot be hosted is refused with its cause, and the running world stays") {
    const auto [Where, Cause] = GENERATE(table<std::string, std::string>({{"Yarn", "Yarn"},
                                                                          {"Yard?game=Rulez", "Rules"},
                                                                          {"Yard?game=Hero", "Hero"},
                                                                          {"Yard?MaxPlayers=many", "MaxPlayers"},
                                                                          {"Yard?MaxPlayers=-1", "MaxPlayers"}}));
    const Solo Host;
    REQUIRE(Host.Instance->LoadMap("Cave"));
    const Result<> Outcome = Host.Instance->LoadMap(Where);
    REQUIRE_FALSE(Outcome);
    CHECK_THAT(Outcome.error(), ContainsSubstring(Cause));
    Host.Instance->Tick(33ms);
    CHECK(Host.Instance->GetWorld()->GetMapName() == "Cave");
}

TEST_CASE("a client that arrives before StartPlay waits for it to begin play") {
    TestMatch Match{MakeGame(), "Cave?HoldPlay"};
    const TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.RunUntil([&Red] { return Red.GetController() != nullptr; }));
    Match.RunFor(1s);
    const Lines Hooks{"Scenery.BeginPlay", "Enemy.BeginPlay", "Seat.BeginPlay", "Hero.BeginPlay", "Display.BeginPlay"};
    CHECK_FALSE(GetGameState(*Red.GetWorld())->HasBegunPlay());
    CHECK(Calls{Match}.Of("Red", Hooks) == Lines{});

    ModeOf(Match).ReleasePlay();
    REQUIRE(Match.Settle());
    CHECK(GetGameState(*Red.GetWorld())->HasBegunPlay());
    CHECK(Calls{Match}.Of("Red", Hooks).size() == 7);
}

class Greeter : public Actor {
    void BeginPlay() override {
        const PlayerController* Own = GetWorld()->FindActor<PlayerController>();
        const bool Linked = Own && Own->GetLocalPlayer() && Own->GetPlayerState()->GetController() == Own;
        Note(*this, "Greeter.BeginPlay {}", Linked && GetGameState(*this) ? NameOf(*Own) : "too early");
    }
};

TEST_CASE("a client's first BeginPlay finds the GameState, its controller and its PlayerState") {
    Game Played = MakeGame();
    Played.Register<Greeter>("Greeter");
    Played.AddMap("Porch", "[[Actors]]\nClass = 'Greeter'\nName = 'First'\n");
    const auto Seed = GENERATE(range<std::uint64_t>(1, 6));
    TestMatch Match{Played, "Porch", {.Seed = Seed, .Latency = 50ms, .Loss = 0.3, .Reordering = 0.2}};
    LogIn(Match, "?Name=Red");
    Calls{Match}.Expect("Red", {"Instance.PreLoadMap Porch", "Instance.PostLoadMap Porch", "Greeter.BeginPlay Red"});
}

TEST_CASE("a client's clock follows the server's despite latency, and never runs backwards") {
    TestMatch Match{MakeGame(), "Yard", {.Latency = 200ms, .Jitter = 20ms, .Loss = 0.1}};
    Match.RunFor(20s);
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const auto Clock = [&Red] { return GetGameState(*Red.GetWorld())->GetServerWorldTime(); };

    for (const Seconds Latency : {200ms, 20ms, 300ms}) {
        Match.SetLink({.Latency = Latency, .Jitter = 10ms, .Loss = 0.1});
        bool RanBackwards = false;
        for (int Tick = 0; Tick < 600; ++Tick) {
            const Seconds Before = Clock();
            Match.Step();
            RanBackwards = RanBackwards || Clock() < Before;
        }
        CHECK_FALSE(RanBackwards);
        CHECK(std::abs((Clock() - Match.Server().GetTime()).count()) < 0.05);
    }
}

TEST_CASE("a match waits in a playing world for its first player, runs, ends and leaves the map") {
    TestMatch Match{MakeGame(), "Arena"};
    Calls Seen{Match};
    Match.RunFor(1s);
    CHECK(ModeOf<MatchRules>(Match).GetMatchState() == MatchState::WaitingToStart);
    CHECK(Match.Server().HasBegunPlay());
    CHECK(Seen.Of("Server", {"Match.Waiting", "Match.Started"}) == Lines{"Match.Waiting"});
    Seen.Forget();

    const TestClient& Red = LogIn(Match, "?Name=Red");
    REQUIRE(Match.Settle());
    CHECK(GetGameState<GameState>(*Red.GetWorld())->GetMatchState() == MatchState::InProgress);
    Seen.Expect("Server", {"Mode.PostLogin Red", "Hero.PossessedBy Red", "Match.Started"});
    Seen.Forget();

    ModeOf<MatchRules>(Match).HasWinner = true;
    Match.Step();
    REQUIRE(Match.Settle());
    Seen.Expect("Red", {"Board.OnRep_MatchState InProgress to WaitingPostMatch"});
    CHECK_FALSE(StateOf(LogIn(Match, "?Name=Late")).GetPawn());

    REQUIRE(Match.GetGameInstance().ServerTravel("Cave"));
    REQUIRE(Match.Settle());
    Seen.Expect("Server", {"Match.Ended", "Match.LeavingMap", "Scenery.EndPlay LevelTransition"});
}

TEST_CASE("a delayed match gives nobody a pawn until StartMatch, and spectators none even then") {
    TestMatch Match{MakeGame(), "Arena"};
    auto& Mode = ModeOf<MatchRules>(Match);
    Mode.DelayedStart = true;
    LogIn(Match, "?Name=Red");
    LogIn(Match, "?Name=Owl?SpectatorOnly");
    Mode.AddBot("Bot");
    Mode.EndMatch();
    Match.RunFor(1s);
    CHECK(Mode.GetMatchState() == MatchState::WaitingToStart);
    CHECK(CountOf<Hero>(Match.Server()) == 0);

    Mode.StartMatch();
    Mode.StartMatch();
    REQUIRE(Match.Settle());
    Mode.AbortMatch();
    REQUIRE(Match.Settle());
    const Calls Seen{Match};
    Seen.Expect("Server", {"Hero.PossessedBy Red", "Hero.PossessedBy Bot", "Match.Started", "Match.Aborted"});
    Seen.Expect("Red", {"Board.OnRep_MatchState EnteringMap to WaitingToStart",
                        "Board.OnRep_MatchState WaitingToStart to InProgress",
                        "Board.OnRep_MatchState InProgress to Aborted"});
}

TEST_CASE("a spectator alone does not start a match") {
    TestMatch Match{MakeGame(), "Arena"};
    LogIn(Match, "?Name=Owl?SpectatorOnly");
    Match.RunFor(1s);
    CHECK_FALSE(ModeOf<MatchRules>(Match).IsMatchInProgress());
}

TEST_CASE("a travel makes a new GameMode and GameState, and hands players over without a login") {
    TestMatch Match{MakeGame(), "Yard"};
    LogIn(Match, "?Name=Red");
    REQUIRE(Match.Settle());
    Calls Seen{Match};
    Seen.Forget();

    REQUIRE(Match.GetGameInstance().ServerTravel("Cave"));
    REQUIRE(Match.Settle());
    Seen.Expect("Server",
                {"Instance.PreLoadMap Cave", "Scenery.EndPlay LevelTransition", "Mode.InitGame",
                 "Board.PostActorCreated", "Mode.HandleSeamlessTravelPlayer Red", "Mode.HandleStartingNewPlayer Red",
                 "Mode.PostSeamlessTravel", "Mode.StartPlay", "Instance.PostLoadMap Cave"});
    CHECK(Seen.Of("Server", {"Mode.Logout", "Mode.PreLogin", "Mode.PostLogin", "Door.RegisterPlayer"}) == Lines{});
    Seen.Expect("Red", {"Instance.PreLoadMap Cave", "Scenery.EndPlay LevelTransition", "Instance.PostLoadMap Cave",
                        "Scenery.BeginPlay"});
}

} // namespace
} // namespace recorded
