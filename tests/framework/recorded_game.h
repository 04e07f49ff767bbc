#pragma once

// A game whose every hook writes a line to its machine's log, and the means to check the order of those lines.

#include "support/catch.h"

#include <troupe/testing.h>

#include <chrono>
#include <functional>
#include <string>
#include <vector>

namespace recorded {

using namespace troupe;
using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

/// Records a call, as `Class.Hook` and optional details after a space.
template <class Source, class... Args>
void Note(const Source& Caller, fmt::format_string<Args...> Format, Args&&... Values) {
    Caller.Log().Info("call {}", fmt::format(Format, std::forward<Args>(Values)...));
}

std::string ToText(EndPlayReason Reason);
std::string ToText(MatchState Stage);
/// The player's name, or `nobody`.
std::string NameOf(const PlayerState* Player);
inline std::string NameOf(const Controller& Player) { return NameOf(Player.GetPlayerState()); }

class Part : public ActorComponent {
public:
    Part() { WantsInitializeComponent = true; }

private:
    void OnRegister() override { Note(*this, "Part.OnRegister"); }
    void InitializeComponent() override { Note(*this, "Part.InitializeComponent"); }
};

/// Placed once in each map. It does not replicate.
class Scenery : public Actor {
    Ref<Part> Detail = CreateDefaultSubobject<Part>("Detail");

    void PreInitializeComponents() override { Note(*this, "Scenery.PreInitializeComponents"); }
    void BeginPlay() override { Note(*this, "Scenery.BeginPlay"); }
    void EndPlay(EndPlayReason Reason) override { Note(*this, "Scenery.EndPlay {}", ToText(Reason)); }
};

class Enemy : public Actor {
public:
    Replicated<int> Health{this, "Health", 100, rep::OnRep{&Enemy::OnRep_Health}};
    Replicated<bool> Angry{this, "Angry", false, rep::OnRep{&Enemy::OnRep_Angry}};

private:
    void OnRep_Health(int Old) { Note(*this, "Enemy.OnRep_Health {} to {}", Old, Health); }
    void OnRep_Angry(bool Old) { Note(*this, "Enemy.OnRep_Angry {} to {}", Old, Angry); }
    void BeginPlay() override { Note(*this, "Enemy.BeginPlay {}", Health); }
    void EndPlay(EndPlayReason Reason) override { Note(*this, "Enemy.EndPlay {}", ToText(Reason)); }
};

class Hero : public Pawn {
public:
    ServerRpc<int> Ask{this, "Ask", &Hero::OnAsk, rep::Reliable, rep::Validate{&Hero::CanAsk}};
    ClientRpc<int> Tell{this, "Tell", &Hero::OnTell, rep::Reliable};
    MulticastRpc<int> Shout{this, "Shout", &Hero::OnShout, rep::Reliable};

private:
    static constexpr int LargestQuestion = 1000;

    bool CanAsk(int Number) const { return Number <= LargestQuestion && !IsBeingDestroyed(); }
    void OnAsk(int Number) { Note(*this, "Hero.Ask {}", Number); }
    void OnTell(int Number) { Note(*this, "Hero.Tell {}", Number); }
    void OnShout(int Number) { Note(*this, "Hero.Shout {}", Number); }

    void BeginPlay() override { Note(*this, "Hero.BeginPlay {}", NameOf(GetPlayerState())); }
    void PossessedBy(Controller& Player) override { Note(*this, "Hero.PossessedBy {}", NameOf(Player)); }
    void UnPossessed() override { Note(*this, "Hero.UnPossessed"); }
    void EndPlay(EndPlayReason /*Reason*/) override {
        const PlayerState* Player = GetPlayerState();
        Note(*this, "Hero.EndPlay {} with {}", NameOf(Player), Player ? Player->Score.Get() : 0);
    }
};

class Card : public PlayerState {
    void OnRep_Score(int Old) override { Note(*this, "Card.OnRep_Score {} to {}", Old, Score); }
    void OnRep_PlayerName(const std::string& Old) override {
        Note(*this, "Card.OnRep_PlayerName '{}' to '{}'", Old, GetPlayerName());
    }
    void OnCarriedOver(CarryOver /*Reason*/) override { Note(*this, "Card.OnCarriedOver {}", GetPlayerName()); }
    void EndPlay(EndPlayReason Reason) override { Note(*this, "Card.EndPlay {} {}", GetPlayerName(), ToText(Reason)); }
};

class Seat : public PlayerController {
public:
    ClientRpc<> Welcome{this, "Welcome", &Seat::OnWelcome, rep::Reliable};

private:
    void OnWelcome() { Note(*this, "Seat.Welcome {}", NameOf(*this)); }
    void PostActorCreated() override { Note(*this, "Seat.PostActorCreated"); }
    void BeginPlay() override { Note(*this, "Seat.BeginPlay"); }
    void OnPossess(Pawn& /*Possessed*/) override { Note(*this, "Seat.OnPossess {}", NameOf(*this)); }
    void OnUnPossess(Pawn& /*Released*/) override { Note(*this, "Seat.OnUnPossess {}", NameOf(*this)); }
    void OnRep_Pawn() override { Note(*this, "Seat.OnRep_Pawn {}", GetPawn() ? "set" : "null"); }
    void EndPlay(EndPlayReason /*Reason*/) override { Note(*this, "Seat.EndPlay"); }
};

class Display : public HUD {
    void BeginPlay() override {
        const PlayerController* Player = GetPlayerController();
        Note(*this, "Display.BeginPlay {}", NameOf(Player ? Player->GetPlayerState() : nullptr));
    }
};

class Board : public GameState {
    void PostActorCreated() override { Note(*this, "Board.PostActorCreated"); }
    void OnRep_MatchState(MatchState Old) override {
        Note(*this, "Board.OnRep_MatchState {} to {}", ToText(Old), ToText(GetMatchState()));
    }
};

class Door : public GameSession {
    void PostActorCreated() override { Note(*this, "Door.PostActorCreated"); }
    Result<> ApproveLogin(const LoginRequest& Request) override {
        Note(*this, "Door.ApproveLogin {}", Request.Name);
        return GameSession::ApproveLogin(Request);
    }
    void RegisterPlayer(PlayerState& Player) override {
        Note(*this, "Door.RegisterPlayer");
        GameSession::RegisterPlayer(Player);
    }
    void UnregisterPlayer(PlayerState& Player) override {
        Note(*this, "Door.UnregisterPlayer");
        GameSession::UnregisterPlayer(Player);
    }
};

/// `?RefusePreLogin=TEXT` and `?RefuseLogin=TEXT` make it refuse a player, and `?Slow` leaves PreLogin unanswered.
/// `?HoldPlay` on the map's URL keeps the world from beginning play.
template <class Base>
class RecordedMode : public Base {
public:
    RecordedMode() {
        this->GameSessionClass = ClassOf<Door>();
        this->GameStateClass = ClassOf<Board>();
        this->PlayerControllerClass = ClassOf<Seat>();
        this->PlayerStateClass = ClassOf<Card>();
        this->DefaultPawnClass = ClassOf<Hero>();
        this->HUDClass = ClassOf<Display>();
    }

    Url MapOptions;
    LoginRequest LastRequest;
    std::vector<std::function<void(Result<>)>> Unanswered;
    bool KeepsPawns = false;

    void ReleasePlay() { Base::StartPlay(); }

    void RestartPlayer(Controller& Player) override {
        Note(*this, "Mode.RestartPlayer {}", NameOf(Player));
        Base::RestartPlayer(Player);
    }
    Actor* FindPlayerStart(Controller& Player, std::string_view Tag) override {
        Note(*this, "Mode.FindPlayerStart");
        return Base::FindPlayerStart(Player, Tag);
    }

private:
    void PostActorCreated() override { Note(*this, "Mode.PostActorCreated"); }
    void InitGame(const Url& Options) override {
        MapOptions = Options;
        Note(*this, "Mode.InitGame");
    }
    void InitGameState() override { Note(*this, "Mode.InitGameState"); }
    void StartPlay() override {
        Note(*this, "Mode.StartPlay");
        if (!MapOptions.HasOption("HoldPlay")) Base::StartPlay();
    }

    Result<> PreLogin(const LoginRequest& Request) override {
        Note(*this, "Mode.PreLogin {}", Request.Name);
        if (const auto Refusal = Request.Options.GetOption("RefusePreLogin")) return Fail(*Refusal);
        return {};
    }
    void PreLoginAsync(const LoginRequest& Request, std::function<void(Result<>)> Done) override {
        if (Request.Options.HasOption("Slow")) {
            Unanswered.push_back(std::move(Done));
        } else {
            Base::PreLoginAsync(Request, std::move(Done));
        }
    }
    Result<PlayerController*> Login(const LoginRequest& Request) override {
        LastRequest = Request;
        Note(*this, "Mode.Login {}", Request.Name);
        if (const auto Refusal = Request.Options.GetOption("RefuseLogin")) return Fail(*Refusal);
        Result<PlayerController*> Outcome = Base::Login(Request);
        Note(*this, "Mode.LoginReturns");
        return Outcome;
    }
    void InitNewPlayer(PlayerController& Player, const LoginRequest& /*Request*/) override {
        Note(*this, "Mode.InitNewPlayer {}{}", NameOf(Player),
             Player.GetPlayerState()->IsSpectator() ? " watches" : "");
    }
    void PostLogin(PlayerController& Player) override {
        Note(*this, "Mode.PostLogin {}", NameOf(Player));
        Cast<Seat>(&Player)->Welcome();
    }
    void HandleStartingNewPlayer(PlayerController& Player) override {
        Note(*this, "Mode.HandleStartingNewPlayer {}", NameOf(Player));
        Base::HandleStartingNewPlayer(Player);
    }
    Actor* ChoosePlayerStart(Controller& Player) override {
        Note(*this, "Mode.ChoosePlayerStart");
        return Base::ChoosePlayerStart(Player);
    }
    Pawn* SpawnDefaultPawnFor(Controller& Player, const Transform& Where) override {
        Note(*this, "Mode.SpawnDefaultPawnFor {}", NameOf(Player));
        return Base::SpawnDefaultPawnFor(Player, Where);
    }
    bool ShouldKeepPawn(PlayerController& Leaver, Pawn& /*Left*/) override {
        Note(*this, "Mode.ShouldKeepPawn {}", NameOf(Leaver));
        return KeepsPawns;
    }
    void Logout(PlayerController& Leaver) override { Note(*this, "Mode.Logout {}", NameOf(Leaver)); }
    void HandleSeamlessTravelPlayer(Controller& Player) override {
        Note(*this, "Mode.HandleSeamlessTravelPlayer {}", NameOf(Player));
    }
    void PostSeamlessTravel() override { Note(*this, "Mode.PostSeamlessTravel"); }
};

/// The game's default.
class Rules : public RecordedMode<GameModeBase> {};

/// `?game=MatchRules`.
class MatchRules : public RecordedMode<GameMode> {
public:
    bool HasWinner = false;

private:
    bool ReadyToEndMatch() override { return HasWinner; }
    void HandleMatchIsWaitingToStart() override { Note(*this, "Match.Waiting"); }
    void HandleMatchHasStarted() override { Note(*this, "Match.Started"); }
    void HandleMatchHasEnded() override { Note(*this, "Match.Ended"); }
    void HandleLeavingMap() override { Note(*this, "Match.LeavingMap"); }
    void HandleMatchAborted() override { Note(*this, "Match.Aborted"); }
};

/// The game. `Yard` has the starts North, East and South, `Cave` has three enemies, and `Arena` names MatchRules.
Game MakeGame();

/// The server's GameMode.
template <class T = Rules>
T& ModeOf(const TestMatch& Match) {
    T* Found = GetGameMode<T>(Match.Server());
    REQUIRE(Found);
    return *Found;
}
inline GameSession& SessionOf(const TestMatch& Match) { return *ModeOf<GameModeBase>(Match).GetGameSession(); }

/// Joins, and requires that the client gets in.
TestClient& LogIn(TestMatch& Match, std::string_view Options);
/// Joins, requires that the client does not get in, and returns what it was told.
std::string Refusal(TestMatch& Match, std::string_view Options);
/// The client's pawn on the server, which it must have.
Hero& PawnOf(const TestClient& Player);
/// The client's PlayerState on the server, which it must have.
PlayerState& StateOf(const TestClient& Player);
/// The names in a world's list of players.
Lines PlayersIn(const World& Home);

/// Reads the calls that were recorded in a log.
class Calls {
public:
    explicit Calls(const std::vector<LogLine>& InLog) : Log{InLog} {}
    explicit Calls(const TestMatch& Match) : Log{Match.GetLog()} {}

    /// Ignores all that has been recorded so far.
    void Forget() { First = Log.size(); }
    /// The peer's calls of these hooks, in order.
    Lines Of(std::string_view Peer, const Lines& Hooks) const;
    /// Checks that the hooks that `Expected` names ran exactly so often, in this order and with these details.
    void Expect(std::string_view Peer, const Lines& Expected) const;

private:
    const std::vector<LogLine>& Log;
    std::size_t First = 0;
};

} // namespace recorded
