#include "recorded_game.h"

#include <algorithm>
#include <array>

namespace recorded {
namespace {

constexpr std::string_view Yard = R"(
[[Actors]]
Class = "Scenery"
Name = "Tree"

[[Actors]]
Class = "PlayerStart"
Name = "NorthStart"
Location = [10, 0, 0]
Properties = { PlayerStartTag = "North" }

[[Actors]]
Class = "PlayerStart"
Name = "EastStart"
Location = [0, -10, 0]
Properties = { PlayerStartTag = "East" }

[[Actors]]
Class = "PlayerStart"
Name = "SouthStart"
Location = [-10, 0, 0]
Properties = { PlayerStartTag = "South" }
)";

constexpr std::string_view Cave = R"(
[[Actors]]
Class = "Scenery"
Name = "Rock"

[[Actors]]
Class = "Enemy"
Name = "Bat"
Properties = { Health = 10 }

[[Actors]]
Class = "Enemy"
Name = "Rat"
Properties = { Health = 20 }

[[Actors]]
Class = "Enemy"
Name = "Troll"
Properties = { Health = 30 }
)";

class RecordedInstance : public GameInstance {
    void Init() override {
        Note(*this, "Instance.Init");
        Before = PreLoadMap.Add([this](const std::string& Map) { Note(*this, "Instance.PreLoadMap {}", Map); });
        After = PostLoadMap.Add([this](World& Home) { Note(*this, "Instance.PostLoadMap {}", Home.GetMapName()); });
    }
    void OnStart() override { Note(*this, "Instance.OnStart"); }
    void Shutdown() override { Note(*this, "Instance.Shutdown"); }

    Subscription Before;
    Subscription After;
};

std::string_view HookOf(std::string_view Call) { return Call.substr(0, Call.find(' ')); }

} // namespace

std::string ToText(EndPlayReason Reason) {
    constexpr std::array Names{"Destroyed", "LevelTransition", "RemovedFromWorld", "OutOfRelevancy", "Quit"};
    return Names.at(static_cast<std::size_t>(Reason));
}

std::string ToText(MatchState Stage) {
    constexpr std::array Names{"EnteringMap",      "WaitingToStart", "InProgress",
                               "WaitingPostMatch", "LeavingMap",     "Aborted"};
    return Names.at(static_cast<std::size_t>(Stage));
}

std::string NameOf(const PlayerState* Player) { return Player ? Player->GetPlayerName() : "nobody"; }

Game MakeGame() {
    Game Made{"Recorded"};
    Made.SetInstanceClass<RecordedInstance>();
    Made.Register<Part>("Part");
    Made.Register<Scenery>("Scenery");
    Made.Register<Enemy>("Enemy");
    Made.Register<Hero>("Hero");
    Made.Register<Card>("Card");
    Made.Register<Seat>("Seat");
    Made.Register<Display>("Display");
    Made.Register<Board>("Board");
    Made.Register<Door>("Door");
    Made.Register<Rules>("Rules");
    Made.Register<MatchRules>("MatchRules");
    Made.Settings.DefaultGameMode = ClassOf<Rules>();
    Made.AddMap("Yard", std::string{Yard});
    Made.AddMap("Cave", std::string{Cave});
    Made.AddMap("Arena", "GameMode = \"MatchRules\"\n" + std::string{Yard});
    return Made;
}

TestClient& LogIn(TestMatch& Match, std::string_view Options) {
    TestClient& Player = Match.Join(Options);
    Match.RunUntil([&Player] { return Player.IsPlaying() || !Player.GetFailure().empty(); });
    INFO(Options << " was told: " << Player.GetFailure());
    REQUIRE(Player.IsPlaying());
    return Player;
}

std::string Refusal(TestMatch& Match, std::string_view Options) {
    const TestClient& Player = Match.Join(Options);
    REQUIRE(Match.RunUntil([&Player] { return Player.IsPlaying() || !Player.GetFailure().empty(); }));
    REQUIRE_FALSE(Player.IsPlaying());
    return Player.GetFailure();
}

Hero& PawnOf(const TestClient& Player) {
    Hero* Found = StateOf(Player).GetPawn<Hero>();
    REQUIRE(Found);
    return *Found;
}

PlayerState& StateOf(const TestClient& Player) {
    const PlayerController* Found = Player.GetServerController();
    REQUIRE(Found);
    return *Found->GetPlayerState();
}

Lines PlayersIn(const World& Home) {
    Lines Names;
    for (const PlayerState* Player : GetGameState(Home)->GetPlayers()) Names.push_back(Player->GetPlayerName());
    return Names;
}

Lines Calls::Of(std::string_view Peer, const Lines& Hooks) const {
    constexpr std::string_view Mark = "call ";
    Lines Found;
    for (const LogLine& Line : std::span{Log}.subspan(First)) {
        if (Line.Peer != Peer || !Line.Text.starts_with(Mark)) continue;
        const std::string Call = Line.Text.substr(Mark.size());
        const auto IsSameHook = [&Call](const std::string& Wanted) { return HookOf(Wanted) == HookOf(Call); };
        if (std::ranges::any_of(Hooks, IsSameHook)) Found.push_back(Call);
    }
    return Found;
}

void Calls::Expect(std::string_view Peer, const Lines& Expected) const {
    INFO("the calls on " << Peer);
    CHECK(Of(Peer, Expected) == Expected);
}

} // namespace recorded
