#include "sessions/voyage.h"
#include "support/seeds.h"

#include <set>

using namespace voyage;

namespace {

/// Holds the dice, and the players between their PostLogin and their Logout.
class Umpire : public Diary {
public:
    Random Dice{1};
    int TricksLeft = 0;
    std::set<int> Inside;
};

template <class T>
T* PickAny(const World& Home, Random& Dice) {
    const std::vector<T*> All = Home.GetActors<T>();
    return All.empty() ? nullptr : All[Dice.Below(All.size())];
}

/// Now and then does something drastic to a random player, from whichever hook calls it.
void PlayTrick(const Actor& Caller) {
    Umpire& Judge = *GetGameInstance<Umpire>(Caller);
    GameModeBase* Mode = GetGameMode(Caller);
    if (!Mode || Judge.TricksLeft == 0 || !Judge.Dice.Chance(0.15)) return;
    --Judge.TricksLeft;
    auto* Victim = PickAny<Controller>(*Caller.GetWorld(), Judge.Dice);
    auto* Player = PickAny<PlayerController>(*Caller.GetWorld(), Judge.Dice);
    auto* Body = PickAny<Pawn>(*Caller.GetWorld(), Judge.Dice);
    const std::size_t Trick = Judge.Dice.Below(8);
    if (Trick == 0 && Player) Mode->GetGameSession()->KickPlayer(*Player, "Unlucky.");
    if (Trick == 1 && Victim) Victim->Destroy();
    if (Trick == 2 && Body) Body->Destroy();
    if (Trick == 3 && Victim) Mode->RestartPlayer(*Victim);
    if (Trick == 4 && Victim && Body && !Cast<SpectatorPawn>(Body)) Victim->Possess(*Body);
    if (Trick == 5 && Victim) Victim->UnPossess();
    if (Trick == 6) Mode->AddBot();
    if (Trick == 7) CHECK(Judge.ServerTravel(Judge.Dice.Chance(0.5) ? "Isle?game=Imps" : "Reef?game=Goblins"));
}

class Imp : public Pawn {
    void BeginPlay() override { PlayTrick(*this); }
    void EndPlay(EndPlayReason /*Reason*/) override { PlayTrick(*this); }
    void PossessedBy(Controller& /*NewController*/) override { PlayTrick(*this); }
    void UnPossessed() override { PlayTrick(*this); }
};

template <class Base>
class Restless : public Base {
    void PostActorCreated() override { PlayTrick(*this); }
    void PostInitializeComponents() override { PlayTrick(*this); }
    void BeginPlay() override { PlayTrick(*this); }
    void EndPlay(EndPlayReason /*Reason*/) override { PlayTrick(*this); }
};

template <class ControllerClass, class StateClass>
class Mischief : public GameModeBase {
public:
    Mischief() {
        DefaultPawnClass = ClassOf<Imp>();
        PlayerControllerClass = ClassOf<ControllerClass>();
        PlayerStateClass = ClassOf<StateClass>();
    }

private:
    Umpire& Judge() const { return *GetGameInstance<Umpire>(*this); }

    void InitNewPlayer(PlayerController& /*Player*/, const LoginRequest& /*Request*/) override { PlayTrick(*this); }
    void PostLogin(PlayerController& Player) override {
        CHECK(Judge().Inside.insert(Player.GetPlayerState()->GetPlayerId()).second);
        PlayTrick(*this);
    }
    bool ShouldKeepPawn(PlayerController& /*Leaver*/, Pawn& /*Left*/) override {
        PlayTrick(*this);
        return Judge().Dice.Chance(0.3);
    }
    void Logout(PlayerController& Leaver) override {
        REQUIRE(Leaver.GetPlayerState());
        CHECK(Judge().Inside.erase(Leaver.GetPlayerState()->GetPlayerId()) == 1);
        PlayTrick(*this);
    }
    void GetSeamlessTravelActorList(std::vector<Actor*>& Travellers) override {
        Travellers.push_back(PickAny<Imp>(*GetWorld(), Judge().Dice));
    }
    void HandleSeamlessTravelPlayer(Controller& /*Player*/) override { PlayTrick(*this); }
};

Game MakeMischief() {
    Game Made = MakeGame();
    Made.SetInstanceClass<Umpire>();
    Made.Register<Imp>("Imp");
    Made.Register<Restless<PlayerController>>("RestlessController");
    Made.Register<Restless<Helm>>("RestlessHelm");
    Made.Register<Restless<Sailor>>("RestlessSailor");
    Made.Register<Restless<Farmer>>("RestlessFarmer");
    Made.Register<Mischief<Restless<PlayerController>, Restless<Sailor>>>("Imps");
    Made.Register<Mischief<Restless<Helm>, Restless<Farmer>>>("Goblins");
    return Made;
}

void CheckPairings(const World& Home) {
    for (const PlayerState* State : Home.GetActors<PlayerState>()) {
        REQUIRE(State->GetController());
        CHECK(State->GetController()->GetPlayerState() == State);
        CHECK(State->GetController()->GetPawn() == State->GetPawn());
    }
    for (const Controller* Driver : Home.GetActors<Controller>()) {
        CHECK(Driver->GetPlayerState());
        if (const Pawn* Body = Driver->GetPawn()) CHECK(Body->GetController() == Driver);
    }
    for (const Imp* Body : Home.GetActors<Imp>()) {
        const Controller* Driver = Body->GetController();
        if (Driver) CHECK(Driver->GetPawn() == Body);
        CHECK(Body->GetOwner() == Driver);
        CHECK(Body->GetPlayerState() == (Driver ? Driver->GetPlayerState() : nullptr));
    }
}

} // namespace

TEST_CASE("kicks, destruction, possession and travel from inside any hook leave the players in order") {
    const auto Seed = GENERATE(range<std::uint64_t>(1, 1 + troupe::test::CountSeeds(100)));
    CAPTURE(Seed);
    TestMatch Match{MakeMischief(), "Port?game=Imps", {.Seed = Seed, .Latency = 20ms, .Listen = Seed % 2 == 0}};
    auto& Judge = dynamic_cast<Umpire&>(Match.GetGameInstance());
    Judge.Dice = Random{Seed};
    Judge.TricksLeft = 60;
    const std::vector<TestClient*> Clients{&Match.Join(), &Match.Join(), &Match.Join("?SpectatorOnly")};

    for (int Round = 0; Round < 20; ++Round) {
        TestClient& Chosen = *Clients[Judge.Dice.Below(Clients.size())];
        if (Judge.Dice.Chance(0.2)) {
            Chosen.Leave();
        } else {
            Chosen.Rejoin();
        }
        Match.Step(12);
        CheckPairings(Match.Server());
    }
    Judge.TricksLeft = 0;
    Match.RunFor(9s);
    Settle(Match);

    std::set<int> Present;
    for (const PlayerController* Each : Match.Server().GetActors<PlayerController>()) {
        Present.insert(Each->GetPlayerState()->GetPlayerId());
        CHECK((Each->GetLocalPlayer() || std::ranges::any_of(Clients, [Each](const TestClient* Client) {
                   return Client->IsPlaying() && Client->GetServerController() == Each;
               })));
    }
    CHECK(Judge.Inside == Present);
    CHECK(dynamic_cast<LocalOnlineService&>(Judge.GetOnlineService()).GetRegisteredPlayers() == Present);
}
