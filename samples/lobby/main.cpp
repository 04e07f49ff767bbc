// The tutorial: players log in by name, get a pawn and race for the coins that assets/lobby/maps/Lobby.toml places.
//
//     lobby server
//     lobby client 127.0.0.1?Name=Red

#include <troupe/troupe.h>

#include <glm/geometric.hpp>

#include <algorithm>

using namespace troupe;

namespace {

// Declaring a replicated property is all it takes to make a class replicate. A map may set the value.
class Coin : public Actor {
public:
    Replicated<int> Value{this, "Value", 1, rep::Range{1, 5}};
};

// Every machine has a PlayerState for each player.
class Scorecard : public PlayerState {
    void BeginPlay() override {
        if (IsLocallyOwned()) Log().Info("I am {}, and see {} coins", GetPlayerName(), CoinsLeft());
    }

    // The notify of Score. A late joiner gets it too, for the points that were scored before it came.
    void OnRep_Score(int OldScore) override { Log().Info("{} has {} (+{})", GetPlayerName(), Score, Score - OldScore); }

    std::size_t CoinsLeft() const { return GetWorld()->GetActors<Coin>().size(); }
};

// The player's machine chooses where to go, and the server does the walking.
class Walker : public Pawn {
public:
    Walker() { PrimaryActorTick.CanEverTick = true; }

private:
    static constexpr float MetresPerSecond = 8;

    ServerRpc<Ref<Coin>> WalkTo{this, "WalkTo", &Walker::OnWalkTo, rep::Reliable};
    Ref<Coin> Goal; // Reads null once the coin is gone, whoever took it.

    void OnWalkTo(const Ref<Coin>& Chosen) { Goal = Chosen; }

    void Tick(Seconds Delta) override {
        if (IsLocallyControlled() && !Goal) ChooseCoin();
        if (HasAuthority() && Goal) Walk(MetresPerSecond * static_cast<float>(Delta.count()));
    }

    void ChooseCoin() {
        const std::vector<Coin*> Coins = GetWorld()->GetActors<Coin>();
        if (Coins.empty()) return;
        Goal = std::ranges::min(Coins, {}, [this](const Coin* Each) { return glm::length(WayTo(*Each)); });
        WalkTo(Goal);
    }

    void Walk(float Stride) {
        const glm::vec3 Way = WayTo(*Goal);
        if (glm::length(Way) > Stride) {
            SetActorLocation(GetActorLocation() + glm::normalize(Way) * Stride);
        } else if (PlayerState* Player = GetPlayerState()) {
            Log().Info("{} takes a coin worth {}", Player->GetPlayerName(), Goal->Value);
            Player->Score += Goal->Value;
            Goal->Destroy();
        }
    }

    glm::vec3 WayTo(const Actor& Other) const { return Other.GetActorLocation() - GetActorLocation(); }
};

// The rules, which exist only on the server. Once the match runs, each player gets a pawn at a PlayerStart.
class LobbyMode : public GameMode {
public:
    LobbyMode() {
        DefaultPawnClass = ClassOf<Walker>();
        PlayerStateClass = ClassOf<Scorecard>();
    }

private:
    int MinPlayers = 1;

    void InitGame(const Url& Options) override {
        if (const Result<int> Given = Options.GetIntOption("MinPlayers", MinPlayers)) {
            MinPlayers = *Given;
        } else {
            Log().Warning("{}", Given.error());
        }
    }

    bool ReadyToStartMatch() override { return GetNumPlayers() >= MinPlayers; }
    void HandleMatchHasStarted() override { Log().Info("the race is on"); }
    bool ReadyToEndMatch() override { return GetWorld()->FindActor<Coin>() == nullptr; }
    void HandleMatchHasEnded() override { Log().Info("the coins are gone"); }
};

} // namespace

int main(int Argc, char** Argv) {
    Game Lobby{"Lobby"};
    Lobby.Register<Coin>("Coin");
    Lobby.Register<Scorecard>("Scorecard");
    Lobby.Register<Walker>("Walker");
    Lobby.Register<LobbyMode>("LobbyMode");
    return Run(Lobby, Argc, Argv);
}
