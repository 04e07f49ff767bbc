#include "files/scratch_folder.h"
#include "sessions/voyage.h"

using namespace voyage;

namespace {

class NamedPawn : public Pawn {
    void BeginPlay() override { Note(*this, GetPlayerState() ? GetPlayerState()->GetPlayerName() : "nobody"); }
};

class EagerRules : public GameMode {
public:
    EagerRules() {
        DelayedStart = true;
        DefaultPawnClass = ClassOf<NamedPawn>();
    }

private:
    void PostLogin(PlayerController& /*Player*/) override {
        if (!IsMatchInProgress()) StartMatch();
    }
};

class StatelessRules : public GameMode {
public:
    StatelessRules() { GameStateClass = ClassOf<GameStateBase>(); }
};

std::string ErrorOf(const Result<>& Outcome) { return Outcome ? "" : Outcome.error(); }

} // namespace

TEST_CASE("a host's own player starts a match from PostLogin, and its pawn begins play with its name everywhere") {
    Game Played = MakeGame();
    Played.Register<NamedPawn>("NamedPawn");
    Played.Register<EagerRules>("EagerRules");
    TestMatch Match{Played, "?game=EagerRules?Name=Host", {.Listen = true}};
    CHECK(GetGameMode<GameMode>(Match.Server())->IsMatchInProgress());
    const TestClient& Red = Match.Join("?Name=Red");
    Settle(Match);
    CHECK(DiaryOf(Match).Entries == Lines{"Host", "Red"});
    CHECK(DiaryOf(Red).Count("Host") == 1);
    CHECK(DiaryOf(Red).Count("Red") == 1);
    CHECK(Match.Warnings() == Lines{});
}

TEST_CASE("a GameMode whose classes cannot work fails validation by name") {
    Game Played = MakeGame();
    REQUIRE(Played.Validate());
    SECTION("a class that is not registered") {
        Played.Register<EagerRules>("EagerRules");
        CHECK_THAT(ErrorOf(Played.Validate()), ContainsSubstring("EagerRules: DefaultPawnClass is not registered"));
    }
    SECTION("a GameState without a match") {
        Played.Register<StatelessRules>("StatelessRules");
        CHECK_THAT(ErrorOf(Played.Validate()), ContainsSubstring("StatelessRules: GameStateClass"));
    }
    CHECK_FALSE(Played.CreateInstance());
}

TEST_CASE("settings made in code are held to their ranges") {
    Game Played = MakeGame();
    std::string Key;
    SECTION("a number") {
        Key = "TickRate";
        Played.Settings.TickRate = 0;
    }
    SECTION("a span of time") {
        Key = "LoginTimeout";
        Played.Settings.LoginTimeout = -1s;
    }
    CHECK_THAT(ErrorOf(Played.Validate()), ContainsSubstring(Key));
    CHECK_FALSE(Played.CreateInstance());
}

TEST_CASE("a map may not place what the framework spawns, nor name another class as its GameMode") {
    const auto [Text, Cause] = GENERATE(table<std::string, std::string>(
        {{R"(Actors = [{Class = "SeaRules"}])", "places a SeaRules"}, {R"(GameMode = "Crate")", ":1: Crate is not"}}));
    Game Played = MakeGame();
    Played.AddMap("Odd", Text);
    CHECK_THAT(ErrorOf(Played.CreateInstance().value()->LoadMap("Odd")), ContainsSubstring(Cause));
}

TEST_CASE("the settings file overrides the code's defaults key by key, and a mistake names its line") {
    const ScratchFolder Assets;
    Game Played = MakeGame();
    Played.SetAssetsFolder(Assets.Path.string());
    Played.Settings.MaxPlayers = 4;
    Played.Settings.MaxSpectators = 5;

    Assets.Write("settings.toml",
                 "\xEF\xBB\xBF"
                 "Format = 1\r\nmaxplayers = 9\r\nLOGINTIMEOUT = 3\r\nDefaultGameMode = 'landrules'\r\n");
    const GameSettings Read = Played.CreateInstance().value()->GetSettings();
    CHECK(Read.MaxPlayers == 9);
    CHECK(Read.MaxSpectators == 5);
    CHECK(Read.LoginTimeout == 3s);
    CHECK((Read.DefaultGameMode == ClassRef<GameModeBase>{ClassOf<LandRules>()}));

    for (const std::string Mistake :
         {"MaxPlayer = 3", "TickRate = 0", "LoginTimeout = -1", "DefaultGameMode = 'Crate'"}) {
        Assets.Write("settings.toml", "\n" + Mistake);
        CHECK_THAT(ErrorOf(Played.Validate()), ContainsSubstring("settings.toml:2: "));
    }
}
