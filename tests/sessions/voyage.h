#pragma once

#include "support/catch.h"

#include <troupe/testing.h>

#include <algorithm>
#include <string>
#include <vector>

/// A game with three maps, whose actors write what happens to them in their instance's diary.
namespace voyage {

using namespace troupe;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Lines = std::vector<std::string>;

class Diary : public GameInstance {
public:
    Lines Entries;
    std::vector<NetworkFailure> Failures;
    std::string LastFailure;

    std::ptrdiff_t Count(const std::string& Entry) const { return std::ranges::count(Entries, Entry); }

private:
    void Init() override {
        Listening = OnNetworkFailure.Add([this](NetworkFailure Cause, const std::string& Text) {
            Failures.push_back(Cause);
            LastFailure = Text;
        });
    }

    Subscription Listening;
};

inline Diary& DiaryOf(GameInstance& Instance) { return dynamic_cast<Diary&>(Instance); }
inline Diary& DiaryOf(const TestMatch& Match) { return DiaryOf(Match.GetGameInstance()); }
inline Diary& DiaryOf(const TestClient& Client) { return DiaryOf(Client.GetGameInstance()); }
inline void Note(const Object& Writer, std::string Entry) {
    GetGameInstance<Diary>(Writer)->Entries.push_back(std::move(Entry));
}

class Medal : public Object {
public:
    Replicated<int> Rank{this, "Rank"};
};

class Purse : public ActorComponent {
public:
    Replicated<int> Coins{this, "Coins"};
};

class Sailor : public PlayerState {
public:
    Replicated<int> Level{this, "Level"};
    Replicated<int> Streak{this, "Streak"};
    Replicated<Ref<Medal>> Award{this, "Award"};

private:
    void OnCarriedOver(CarryOver Reason) override {
        Streak = 0;
        Note(*this, Reason == CarryOver::Travel ? "travelled" : "returned");
    }
};

class Helm : public PlayerController {
public:
    ClientRpc<std::string> Tell{this, "Tell", &Helm::Write, rep::Reliable};
    ServerRpc<std::string> Report{this, "Report", &Helm::Write, rep::Reliable};
    ServerRpc<> Resign{this, "Resign", &Helm::OnResign, rep::Reliable};

private:
    void Write(const std::string& Text) { Note(*this, Text + " on " + GetWorld()->GetMapName()); }
    void OnResign() { GetGameMode(*this)->GetGameSession()->KickPlayer(*this, "You resigned."); }
};

class Crate : public Actor {
public:
    ReplicatedArray<int> Load{this, "Load"};
    Replicated<Ref<PlayerState>> Finder{this, "Finder"};

private:
    void EndPlay(EndPlayReason Reason) override { Note(*this, Reason == EndPlayReason::Quit ? "quit" : "ended"); }
};

class SeaRules : public GameModeBase {
public:
    SeaRules() {
        PlayerControllerClass = ClassOf<Helm>();
        PlayerStateClass = ClassOf<Sailor>();
    }

    Seconds LoginDelay{0};
    std::vector<Ref<Actor>> Luggage;

private:
    void PreLoginAsync(const LoginRequest& /*Request*/, std::function<void(Result<>)> Done) override {
        Note(*this, "asked on " + GetWorld()->GetMapName());
        GetWorld()->GetTimerManager().Delay(*this, LoginDelay, [Done] { Done({}); });
    }
    void PostLogin(PlayerController& /*Player*/) override { Note(*this, "login"); }
    void Logout(PlayerController& /*Leaver*/) override { Note(*this, "logout"); }
    void GetSeamlessTravelActorList(std::vector<Actor*>& Travellers) override {
        Travellers.insert(Travellers.end(), Luggage.begin(), Luggage.end());
    }
};

class Farmer : public PlayerState {};

class LandRules : public GameModeBase {
public:
    LandRules() { PlayerStateClass = ClassOf<Farmer>(); }
};

inline Game MakeGame() {
    Game Made{"Voyage"};
    Made.SetInstanceClass<Diary>();
    Made.Register<Medal>("Medal");
    Made.Register<Purse>("Purse");
    Made.Register<Sailor>("Sailor");
    Made.Register<Helm>("Helm");
    Made.Register<Crate>("Crate");
    Made.Register<SeaRules>("SeaRules");
    Made.Register<Farmer>("Farmer");
    Made.Register<LandRules>("LandRules");
    Made.Settings.DefaultGameMode = ClassOf<SeaRules>();
    Made.AddMap("Port", R"(Actors = [{Class = "Crate", Name = "Fish"}])");
    Made.AddMap("Isle", R"(Actors = [{Class = "Crate", Name = "Gold"}, {Class = "Crate", Name = "Rum"}])");
    Made.AddMap("Reef", R"(Actors = [{Class = "Crate", Name = "Wreck"}])");
    Made.AddMap("Broken", R"(Actors = [{Class = "Crat"}])");
    return Made;
}

/// The player's PlayerState on the server.
inline Sailor& SailorOf(const TestClient& Client) {
    const Helm* Own = Client.GetServerController<Helm>();
    REQUIRE(Own);
    REQUIRE(Own->GetPlayerState<Sailor>());
    return *Own->GetPlayerState<Sailor>();
}

/// Gives it a value, a component and a subobject that all carry `Mark`.
inline void Decorate(Sailor& State, int Mark) {
    State.Level = Mark;
    State.Streak = Mark;
    State.AddComponent<Purse>()->Coins = Mark;
    State.Award = State.NewSubobject<Medal>();
    State.Award->Rank = Mark;
}

inline void CheckCarriedOver(const Sailor* State, int Mark) {
    REQUIRE(State);
    CHECK(State->Level == Mark);
    CHECK(State->Streak == 0);
    REQUIRE(State->FindComponent<Purse>());
    CHECK(State->FindComponent<Purse>()->Coins == Mark);
    CHECK(State->FindComponent<Purse>()->HasBegunPlay());
    REQUIRE(State->Award);
    CHECK(State->Award->Rank == Mark);
}

inline void Settle(TestMatch& Match) {
    const bool Settled = Match.Settle();
    CHECK(Match.Differences() == Lines{});
    REQUIRE(Settled);
}

} // namespace voyage
