// Who gets in, in what order of calls, and who is thrown out.

#include "recorded_game.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

namespace recorded {
namespace {

using Catch::Matchers::ContainsSubstring;

/// A folder of this test's own, which goes with it.
struct Scratch {
    Scratch() { std::filesystem::create_directory(Path); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code Ignored;
        std::filesystem::remove_all(Path, Ignored);
    }

    std::filesystem::path Path =
        std::filesystem::temp_directory_path() / fmt::format("troupe-logins-{}", std::random_device{}());
};

/// A backend that knows a player by `?Ticket=`.
class Accounts : public OnlineService {
public:
    Lines Events;

private:
    void VerifyPlayer(const LoginRequest& Request, std::function<void(Result<std::string>)> Done) override {
        const std::optional<std::string> Ticket = Request.Options.GetOption("Ticket");
        Done(Ticket ? Result<std::string>{"account-" + *Ticket} : Fail("Sign in first."));
    }
    void RegisterPlayer(const PlayerState& Player) override { Events.push_back("+" + Player.GetUniqueId()); }
    void UnregisterPlayer(const PlayerState& Player) override { Events.push_back("-" + Player.GetUniqueId()); }
};

class InstanceWithAccounts : public GameInstance {
    void Init() override { SetOnlineService(std::make_shared<Accounts>()); }
};

Game MakeGameWithAccounts() {
    Game Made = MakeGame();
    Made.SetInstanceClass<InstanceWithAccounts>();
    return Made;
}

const Lines& AccountEvents(const TestMatch& Match) {
    return dynamic_cast<Accounts&>(Match.GetGameInstance().GetOnlineService()).Events;
}

/// Collects the codes with which a client fails.
struct FailureCodes {
    explicit FailureCodes(const TestClient& Player)
        : Listening{Player.GetGameInstance().OnNetworkFailure.Add(
              [this](NetworkFailure Code, const std::string& /*Text*/) { Codes.push_back(Code); })} {}

    std::vector<NetworkFailure> Codes;
    Subscription Listening;
};

bool AwaitUnanswered(TestMatch& Match, std::size_t Count) {
    return Match.RunUntil([&Match, Count] { return ModeOf(Match).Unanswered.size() == Count; });
}

TEST_CASE("a remote login runs its hooks in order, and a call from PostLogin arrives") {
    TestMatch Match{MakeGame(), "Yard"};
    LogIn(Match, "?Name=Red");
    REQUIRE(Match.Settle());

    const Calls Seen{Match};
    Seen.Expect("Server",
                {"Door.ApproveLogin Red", "Mode.PreLogin Red", "Door.ApproveLogin Red", "Mode.Login Red",
                 "Seat.PostActorCreated", "Door.RegisterPlayer", "Mode.FindPlayerStart", "Mode.ChoosePlayerStart",
                 "Mode.InitNewPlayer Red", "Mode.LoginReturns", "Mode.PostLogin Red",
                 "Mode.HandleStartingNewPlayer Red", "Mode.RestartPlayer Red", "Mode.FindPlayerStart",
                 "Mode.SpawnDefaultPawnFor Red", "Hero.BeginPlay Red", "Hero.PossessedBy Red", "Seat.OnPossess Red"});
    Seen.Expect("Red", {"Instance.PostLoadMap Yard", "Seat.PostActorCreated", "Seat.OnRep_Pawn set", "Seat.BeginPlay",
                        "Seat.Welcome Red"});
    Seen.Expect("Red", {"Hero.BeginPlay Red"});
}

TEST_CASE("a client loads the map after PreLogin and before Login") {
    TestMatch Match{MakeGame(), "Yard", {.Latency = 50ms}};
    const TestClient& Red = Match.Join("?Name=Red?Slow");
    REQUIRE(AwaitUnanswered(Match, 1));
    Match.RunFor(15s);
    CHECK_FALSE(Red.GetWorld());

    ModeOf(Match).Unanswered[0]({});
    REQUIRE(Match.RunUntil([&Red] { return Red.GetWorld() != nullptr; }));
    CHECK(Calls{Match}.Of("Server", {"Mode.Login"}) == Lines{});
    REQUIRE(Match.Settle());
    CHECK(Red.IsPlaying());
}

TEST_CASE("a local player skips PreLogin and the password, and cannot be kicked or banned") {
    TestMatch Match{MakeGame(), "Yard?Name=Host?Password=secret", {.Listen = true}};
    CHECK(Calls{Match}.Of("Server", {"Mode.PreLogin", "Mode.PostLogin"}) == Lines{"Mode.PostLogin Host"});
    CHECK(ModeOf(Match).LastRequest.IsLocal);

    PlayerController& Own = *Match.GetGameInstance().GetLocalPlayer()->GetPlayerController();
    CHECK_FALSE(SessionOf(Match).KickPlayer(Own, "Out."));
    CHECK_FALSE(SessionOf(Match).BanPlayer(Own, "Out."));
    Match.Step();
    CHECK(PlayersIn(Match.Server()) == Lines{"Host"});
    CHECK(SessionOf(Match).GetBans().empty());
}

TEST_CASE("a refused client reads the explanation once, on any link, and leaves nothing behind") {
    const std::string Hook = GENERATE("PreLogin", "Login");
    const TestOptions Link = GENERATE(TestOptions{.RealSockets = true}, TestOptions{.Latency = 80ms, .Loss = 0.3});
    TestMatch Match{MakeGame(), "Yard?MaxPlayers=1", Link};
    const TestClient& Red = Match.Join("?Name=Red?Refuse" + Hook + "=Members only.");
    const FailureCodes Failures{Red};
    Match.RunFor(20s);

    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Members only."));
    CHECK(Failures.Codes == std::vector{NetworkFailure::LoginRefused});
    CHECK_FALSE(Red.GetWorld());
    CHECK(Calls{Match}.Of("Server", {"Seat.PostActorCreated", "Mode.PostLogin", "Mode.Logout"}) == Lines{});
    for (const std::string& Warning : Match.Warnings()) CHECK_FALSE(Warning.starts_with("Server"));
    LogIn(Match, "?Name=Blue");
}

TEST_CASE("a password lets in only those who give it, and is never logged") {
    TestMatch Match{MakeGame(), "Yard?Password=swordfish"};
    CHECK_THAT(Refusal(Match, "?Name=None"), ContainsSubstring("password"));
    CHECK_THAT(Refusal(Match, "?Name=Part?Password=sword"), ContainsSubstring("password"));
    CHECK_THAT(Refusal(Match, "?Name=Case?Password=SWORDFISH"), ContainsSubstring("password"));
    LogIn(Match, "?Name=Red?Password=swordfish");
    CHECK(Match.CountLogged("swordfish") == 0);

    SessionOf(Match).SetPassword("");
    LogIn(Match, "?Name=Blue");
}

TEST_CASE("sixteen players and two spectators fit by default, and bots take no place") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).AddBot();
    for (int Count = 0; Count < 15; ++Count) LogIn(Match, "");
    TestClient& Last = LogIn(Match, "");
    CHECK(Refusal(Match, "") == "Server full.");
    LogIn(Match, "?SpectatorOnly");
    LogIn(Match, "?SpectatorOnly");
    CHECK(Refusal(Match, "?SpectatorOnly") == "Server full.");
    CHECK(ModeOf(Match).GetNumPlayers() == 16);
    CHECK(ModeOf(Match).GetNumSpectators() == 2);

    Last.Leave();
    REQUIRE(Match.Settle());
    LogIn(Match, "");
}

TEST_CASE("a limit of zero players is no limit") {
    TestMatch Match{MakeGame(), "Yard?MaxPlayers=0"};
    for (int Count = 0; Count < 20; ++Count) Match.Join();
    REQUIRE(Match.Settle());
    CHECK(ModeOf(Match).GetNumPlayers() == 20);
}

TEST_CASE("the limit binds a listen server's local players, but not a standalone game's") {
    const NetMode Mode = GENERATE(NetMode::Standalone, NetMode::ListenServer);
    const GameInstancePtr Host = MakeGame().CreateInstance({.Port = 0}).value();
    REQUIRE(Host->Host("Yard?MaxPlayers=1", Mode));
    CHECK(Host->AddLocalPlayer("?Name=Guest").has_value() == (Mode == NetMode::Standalone));
    CHECK(Host->GetLocalPlayers().size() == PlayersIn(*Host->GetWorld()).size());
}

TEST_CASE("capacity is checked again before Login") {
    TestMatch Match{MakeGame(), "Yard?MaxPlayers=2"};
    LogIn(Match, "?Name=Red");
    const TestClient& Blue = Match.Join("?Name=Blue?Slow");
    REQUIRE(AwaitUnanswered(Match, 1));
    SessionOf(Match).SetMaxPlayers(1);
    ModeOf(Match).Unanswered[0]({});
    REQUIRE(Match.Settle());
    CHECK(Blue.GetFailure() == "Server full.");
}

TEST_CASE("pending logins hold their places, so exactly one of many gets the last") {
    TestMatch Match{MakeGame(), "Yard?MaxPlayers=2", {.Latency = 40ms, .Jitter = 30ms, .Loss = 0.1}};
    LogIn(Match, "?Name=Red");
    const std::vector Rivals{&Match.Join("?Slow"), &Match.Join("?Slow"), &Match.Join("?Slow"), &Match.Join("?Slow")};
    Match.RunFor(5s);
    REQUIRE(ModeOf(Match).Unanswered.size() == 1);
    CHECK(SessionOf(Match).AtCapacity(false));

    ModeOf(Match).Unanswered[0]({});
    REQUIRE(Match.Settle());
    CHECK(std::ranges::count_if(Rivals, &TestClient::IsPlaying) == 1);
    CHECK(std::ranges::count(Rivals, "Server full.", &TestClient::GetFailure) == 3);
}

TEST_CASE("an answer for a client that has gone makes no ghost, and its account can log in again") {
    TestMatch Match{MakeGameWithAccounts(), "Yard?MaxPlayers=1"};
    TestClient& Red = Match.Join("?Name=Red?Ticket=7?Slow");
    REQUIRE(AwaitUnanswered(Match, 1));
    const bool SaysGoodbye = GENERATE(true, false);
    SaysGoodbye ? Red.Leave() : Red.Drop();
    Match.RunFor(1s);
    ModeOf(Match).Unanswered[0]({});
    Match.RunFor(10s);

    CHECK(Calls{Match}.Of("Server", {"Mode.Login", "Mode.PostLogin", "Mode.Logout"}) == Lines{});
    CHECK(PlayersIn(Match.Server()) == Lines{});
    Red.Rejoin("?Name=Red?Ticket=7");
    REQUIRE(Match.Settle());
    CHECK(Red.IsPlaying());
    CHECK(AccountEvents(Match) == Lines{"+account-7"});
}

TEST_CASE("a login that is never answered times out and frees its place") {
    Game Played = MakeGame();
    Played.Settings.LoginTimeout = 3s;
    TestMatch Match{Played, "Yard?MaxPlayers=1"};
    CHECK_THAT(Refusal(Match, "?Name=Red?Slow"), ContainsSubstring("login"));
    CHECK(Match.GetTime().count() == Catch::Approx(3.25).margin(0.3));

    LogIn(Match, "?Name=Blue");
    ModeOf(Match).Unanswered.at(0)({});
    Match.RunFor(1s);
    CHECK(PlayersIn(Match.Server()) == Lines{"Blue"});
}

TEST_CASE("only the first answer to a login counts, and one may outlive the server") {
    std::function<void(Result<>)> Answer;
    {
        TestMatch Match{MakeGame(), "Yard"};
        const TestClient& Red = Match.Join("?Name=Red?Slow");
        REQUIRE(AwaitUnanswered(Match, 1));
        Answer = ModeOf(Match).Unanswered[0];
        Answer(Fail("No such account."));
        Answer({});
        REQUIRE(Match.Settle());
        CHECK(Red.GetFailure() == "No such account.");
        CHECK(PlayersIn(Match.Server()) == Lines{});
    }
    Answer({});
}

TEST_CASE("a kick destroys the pawn and the controller, and tells the client why") {
    TestMatch Match{MakeGame(), "Yard", {.Latency = 50ms, .Loss = 0.2}};
    TestClient& Red = LogIn(Match, "?Name=Red");
    const FailureCodes Failures{Red};
    StateOf(Red).Score = 4;
    REQUIRE(Match.Settle());

    CHECK(SessionOf(Match).KickPlayer(*Red.GetServerController(), "Idle for too long."));
    REQUIRE(Match.Settle());
    Calls{Match}.Expect("Server", {"Hero.EndPlay Red with 4", "Mode.Logout Red", "Seat.EndPlay"});
    Calls{Match}.Expect("Red", {"Scenery.EndPlay Quit"});
    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Idle for too long."));
    CHECK(Failures.Codes == std::vector{NetworkFailure::Kicked});

    Red.Rejoin();
    REQUIRE(Match.Settle());
    CHECK(StateOf(Red).Score == 0);
}

TEST_CASE("a ban holds under another name and across a restart, until it is lifted") {
    const Scratch Folder;
    Game Played = MakeGame();
    Played.Settings.BanFile = (Folder.Path / "bans.toml").string();
    const std::string Reason = "Said \"ünfair\" = [things].";
    const TestOptions Link{.RealSockets = true};
    {
        TestMatch Match{Played, "Yard", Link};
        const TestClient& Red = LogIn(Match, "?Name=Red");
        const FailureCodes Failures{Red};
        REQUIRE(SessionOf(Match).BanPlayer(*Red.GetServerController(), Reason));
        REQUIRE(Match.Settle());
        CHECK(Failures.Codes == std::vector{NetworkFailure::Banned});
        CHECK_THAT(Red.GetFailure(), ContainsSubstring(Reason));
        CHECK_THAT(Refusal(Match, "?Name=Pink"), ContainsSubstring(Reason));
    }
    {
        TestMatch Restarted{Played, "Yard", Link};
        CHECK_THAT(Refusal(Restarted, "?Name=Red"), ContainsSubstring(Reason));
        CHECK(Calls{Restarted}.Of("Server", {"Mode.PreLogin"}) == Lines{});
        REQUIRE(SessionOf(Restarted).Unban("127.0.0.1"));
    }
    TestMatch Forgiven{Played, "Yard", Link};
    LogIn(Forgiven, "?Name=Red");
}

TEST_CASE("a ban that cannot be saved says so, and holds all the same") {
    const Scratch Folder;
    Game Played = MakeGame();
    Played.Settings.BanFile = (Folder.Path / "taken" / "bans.toml").string();
    TestMatch Match{Played, "Yard", {.RealSockets = true}};
    std::ofstream{Folder.Path / "taken"} << "a file where the folder should be";

    const Result<> Outcome = SessionOf(Match).BanPlayer(*LogIn(Match, "?Name=Red").GetServerController(), "Cheating.");
    REQUIRE_FALSE(Outcome);
    CHECK_THAT(Outcome.error(), ContainsSubstring("bans.toml"));
    CHECK_THAT(Refusal(Match, "?Name=Red"), ContainsSubstring("Cheating."));
}

TEST_CASE("a server does not start on a ban list that it cannot read") {
    const Scratch Folder;
    Game Played = MakeGame();
    Played.Settings.BanFile = (Folder.Path / "bans.toml").string();
    std::ofstream{Played.Settings.BanFile} << "[[Bans\n";
    CHECK_THROWS_WITH((TestMatch{Played, "Yard"}), ContainsSubstring("bans.toml:1"));
}

TEST_CASE("an online service verifies and registers players, and a ban then holds by account") {
    TestMatch Match{MakeGameWithAccounts(), "Yard", {.RealSockets = true}};
    CHECK(Refusal(Match, "?Name=Guest") == "Sign in first.");
    const TestClient& Red = LogIn(Match, "?Name=Red?Ticket=1");
    CHECK(Red.GetController()->GetPlayerState()->GetUniqueId().empty());

    REQUIRE(SessionOf(Match).BanPlayer(*Red.GetServerController(), "Cheating."));
    CHECK_THAT(Refusal(Match, "?Name=Pink?Ticket=1"), ContainsSubstring("Cheating."));
    LogIn(Match, "?Name=Red?Ticket=2");
    CHECK(AccountEvents(Match) == Lines{"+account-1", "-account-1", "+account-2"});
}

class Stranger : public Actor {
    Replicated<int> Age{this, "Age"};
};

class OtherStranger : public Actor {
    Replicated<float> Age{this, "Age"};
};

TEST_CASE("a client with other classes is refused with the name of the class that differs") {
    Game OnServer = MakeGame();
    Game OnClient = MakeGame();
    SECTION("the client lacks it") { OnServer.Register<Stranger>("Stranger"); }
    SECTION("the server lacks it") { OnClient.Register<Stranger>("Stranger"); }
    SECTION("a member has another type") {
        OnServer.Register<Stranger>("Stranger");
        OnClient.Register<OtherStranger>("Stranger");
    }
    TestMatch Match{OnServer, "Yard"};
    const TestClient& Red = Match.Join("?Name=Red", OnClient);
    const FailureCodes Failures{Red};
    REQUIRE(Match.Settle(10s));

    CHECK(Failures.Codes == std::vector{NetworkFailure::GameMismatch});
    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Stranger"));
    CHECK(Calls{Match}.Of("Server", {"Mode.PreLogin"}) == Lines{});
}

TEST_CASE("a client whose map is missing, broken or different is told so") {
    Game OnServer = MakeGame();
    OnServer.AddMap("Den", "[[Actors]]\nClass = 'Enemy'\nName = 'Fox'\nLocation = [1, 0, 0]\n");
    Game OnClient = MakeGame();
    SECTION("missing") {}
    SECTION("broken") { OnClient.AddMap("Den", "[[Actors"); }
    SECTION("different") {
        OnClient.AddMap("Den", "[[Actors]]\nClass = 'Enemy'\nName = 'Fox'\nLocation = [2, 0, 0]\n");
    }
    TestMatch Match{OnServer, "Den?MaxPlayers=1"};
    const TestClient& Red = Match.Join("?Name=Red", OnClient);
    const FailureCodes Failures{Red};
    REQUIRE(Match.Settle(10s));

    CHECK(Failures.Codes == std::vector{NetworkFailure::MapMismatch});
    CHECK_THAT(Red.GetFailure(), ContainsSubstring("Den"));
    CHECK(Calls{Match}.Of("Server", {"Mode.Login"}) == Lines{});

    OnClient.AddMap("Den",
                    "# The same map.\r\n[[actors]]\r\nname = 'Fox'\r\nclass = 'enemy'\r\nlocation = [1.0, 0, 0]");
    const TestClient& Blue = Match.Join("?Name=Blue", OnClient);
    REQUIRE(Match.Settle());
    CHECK(Blue.IsPlaying());
}

} // namespace
} // namespace recorded
