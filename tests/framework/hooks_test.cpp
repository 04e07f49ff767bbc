// Games that change things from inside the framework's hooks, or set the framework up wrongly.

#include "recorded_game.h"

#include <map>

namespace recorded {
namespace {

using Catch::Matchers::ContainsSubstring;

/// Runs what a test gives it, once, from the hook of that name.
class ScriptedRules : public GameModeBase {
public:
    std::map<std::string, std::function<void(Controller&)>> Script;
    int Present = 0; ///< The calls of PostLogin less those of Logout.

private:
    void Play(const std::string& Hook, Controller& Player) {
        if (auto Step = Script.extract(Hook)) Step.mapped()(Player);
    }

    void InitNewPlayer(PlayerController& Player, const LoginRequest& /*Request*/) override {
        Play("InitNewPlayer", Player);
    }
    void PostLogin(PlayerController& Player) override {
        ++Present;
        Play("PostLogin", Player);
    }
    Actor* ChoosePlayerStart(Controller& Player) override {
        Play("ChoosePlayerStart", Player);
        return GameModeBase::ChoosePlayerStart(Player);
    }
    Pawn* SpawnDefaultPawnFor(Controller& Player, const Transform& Where) override {
        Play("SpawnDefaultPawnFor", Player);
        return GameModeBase::SpawnDefaultPawnFor(Player, Where);
    }
    bool ShouldKeepPawn(PlayerController& Leaver, Pawn& /*Left*/) override {
        Play("ShouldKeepPawn", Leaver);
        return false;
    }
    void Logout(PlayerController& Leaver) override {
        --Present;
        Play("Logout", Leaver);
    }
};

class Mayfly : public Pawn {
    void BeginPlay() override { Destroy(); }
};

class Trap : public Pawn {
    void PossessedBy(Controller& /*Player*/) override { Destroy(); }
};

Game MakeScriptedGame() {
    Game Made = MakeGame();
    Made.Register<ScriptedRules>("ScriptedRules");
    Made.Register<Mayfly>("Mayfly");
    Made.Register<Trap>("Trap");
    Made.Settings.DefaultGameMode = ClassOf<ScriptedRules>();
    return Made;
}

/// Checks that nothing is left of anybody but this player.
void CheckAlone(const TestMatch& Match, const TestClient& Player) {
    CHECK(Player.IsPlaying());
    CHECK(PlayersIn(Match.Server()) == Lines{Player.GetName()});
    CHECK(Match.Server().GetActors<Controller>().size() == 1);
    CHECK(Match.Server().GetActors<Pawn>().size() == 1);
    CHECK(ModeOf<ScriptedRules>(Match).Present == 1);
    CHECK(dynamic_cast<LocalOnlineService&>(Match.GetGameInstance().GetOnlineService()).GetRegisteredPlayers().size() ==
          1);
}

TEST_CASE("a player who is kicked from inside a login hook reads why, and leaves nothing behind") {
    const std::string Hook = GENERATE("ChoosePlayerStart", "InitNewPlayer", "PostLogin", "SpawnDefaultPawnFor");
    CAPTURE(Hook);
    TestMatch Match{MakeScriptedGame(), "Yard?MaxPlayers=1"};
    ModeOf<ScriptedRules>(Match).Script[Hook] = [&Match](Controller& Player) {
        CHECK(SessionOf(Match).KickPlayer(*Cast<PlayerController>(&Player), "Not today."));
    };
    CHECK_THAT(Refusal(Match, "?Name=Red"), ContainsSubstring("Not today."));
    CheckAlone(Match, LogIn(Match, "?Name=Blue"));
}

TEST_CASE("a controller that is destroyed from inside a login hook leaves nothing behind") {
    const std::string Hook = GENERATE("ChoosePlayerStart", "InitNewPlayer", "PostLogin", "SpawnDefaultPawnFor");
    CAPTURE(Hook);
    TestMatch Match{MakeScriptedGame(), "Yard?MaxPlayers=1"};
    ModeOf<ScriptedRules>(Match).Script[Hook] = [](Controller& Player) { Player.Destroy(); };
    Refusal(Match, "?Name=Red");
    CheckAlone(Match, LogIn(Match, "?Name=Blue"));
}

TEST_CASE("a logout hook may kick, destroy or restart the leaver, and kick somebody else") {
    const std::string Hook = GENERATE("ShouldKeepPawn", "Logout");
    CAPTURE(Hook);
    TestMatch Match{MakeScriptedGame(), "Yard"};
    TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Green = LogIn(Match, "?Name=Green");
    const TestClient& Blue = LogIn(Match, "?Name=Blue");
    ModeOf<ScriptedRules>(Match).Script[Hook] = [&Match, &Green](Controller& Leaver) {
        ModeOf<ScriptedRules>(Match).RestartPlayer(Leaver);
        SessionOf(Match).KickPlayer(*Green.GetServerController(), "Your partner left.");
        SessionOf(Match).KickPlayer(*Cast<PlayerController>(&Leaver), "And stay out.");
        Leaver.Destroy();
    };
    Red.Leave();
    REQUIRE(Match.Settle());
    CHECK(Green.GetFailure() == "Your partner left.");
    CheckAlone(Match, Blue);
}

TEST_CASE("a bot may take over a leaver's pawn") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).KeepsPawns = true;
    TestClient& Red = LogIn(Match, "?Name=Red");
    const Ref<Hero> Body = &PawnOf(Red);
    Red.Leave();
    REQUIRE(Match.Settle());
    const Ref<AIController> Bot = ModeOf(Match).AddBot("Tin");
    REQUIRE(Bot->Possess(*Body));

    Red.Rejoin();
    REQUIRE(Match.Settle());
    CHECK(Bot->GetPawn() == Body.Get());
    CHECK(&PawnOf(Red) != Body.Get());
}

TEST_CASE("a pawn that destroys itself as it starts leaves its player in, without one") {
    TestMatch Match{MakeScriptedGame(), "Yard"};
    ModeOf<ScriptedRules>(Match).DefaultPawnClass = GENERATE(as<ClassRef<Pawn>>{}, ClassOf<Mayfly>(), ClassOf<Trap>());
    const TestClient& Red = LogIn(Match, "?Name=Red");
    REQUIRE(Match.Settle());
    CHECK_FALSE(Red.GetController()->GetPawn());
    CHECK_FALSE(StateOf(Red).GetPawn());
    CHECK_FALSE(Red.GetWorld()->FindActor<Pawn>());
}

TEST_CASE("PostLogin may change the map, and the new player follows") {
    TestMatch Match{MakeScriptedGame(), "Yard", {.Latency = 50ms, .Loss = 0.1}};
    ModeOf<ScriptedRules>(Match).Script["PostLogin"] = [&Match](Controller& /*Player*/) {
        CHECK(Match.GetGameInstance().ServerTravel("Cave"));
    };
    const TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.Settle());
    REQUIRE(Red.IsPlaying());
    CHECK(Red.GetWorld()->GetMapName() == "Cave");
    CHECK(Red.GetController()->GetPawn());
}

TEST_CASE("a ban also stops a login from the same address that was already pending") {
    TestMatch Match{MakeGame(), "Yard", {.RealSockets = true}};
    const TestClient& Red = LogIn(Match, "?Name=Red");
    const TestClient& Pink = Match.Join("?Name=Pink?Slow");
    REQUIRE(Match.RunUntil([&Match] { return !ModeOf(Match).Unanswered.empty(); }));
    REQUIRE(SessionOf(Match).BanPlayer(*Red.GetServerController(), "Cheating."));
    ModeOf(Match).Unanswered[0]({});
    REQUIRE(Match.Settle());
    CHECK_THAT(Pink.GetFailure(), ContainsSubstring("Cheating."));
}

class UnregisteredPawn : public Pawn {};
class UnregisteredState : public PlayerState {};

TEST_CASE("a pawn class that was never registered is named in the log, and the player gets in without a pawn") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).DefaultPawnClass = ClassOf<UnregisteredPawn>();
    CHECK_FALSE(StateOf(LogIn(Match, "?Name=Red")).GetPawn());
    REQUIRE(Match.Warnings().size() == 1);
    CHECK_THAT(Match.Warnings()[0], ContainsSubstring("UnregisteredPawn"));
}

TEST_CASE("a login without a usable PlayerState class is refused, and leaves no controller") {
    TestMatch Match{MakeGame(), "Yard"};
    ModeOf(Match).PlayerStateClass = GENERATE(as<ClassRef<PlayerState>>{}, nullptr, ClassOf<UnregisteredState>());
    Refusal(Match, "?Name=Red");
    CHECK_FALSE(Match.Server().FindActor<Controller>());
    CHECK_FALSE(Match.Warnings().empty());
}

} // namespace
} // namespace recorded
