#include "replication/stage.h"

using namespace stage;

namespace {

/// Calls the server from each of its hooks.
class Eager : public Unit {
public:
    Replicated<int> Cue{this, "Cue", rep::OnRep{&Eager::OnRep_Cue}};

protected:
    void OnRep_Cue() { Reply(1); }
    void BeginPlay() override { Reply(2); }

private:
    void Reply(int Number) {
        if (!HasAuthority() && IsLocallyOwned()) Ask(Number);
    }
};

/// Does whatever the test has put in it, when a call or a change arrives.
class Trigger : public Actor {
public:
    Replicated<int> Cue{this, "Cue", rep::OnRep{&Trigger::Act}};
    ServerRpc<> Up{this, "Up", &Trigger::Act, rep::Reliable};
    ClientRpc<> Down{this, "Down", &Trigger::Act, rep::Reliable};
    std::function<void()> Action;
    int Count = 0;

    void Act() {
        ++Count;
        if (Action) Action();
    }
};

/// Red owns a Trigger.
struct Triggering : Stage {
    explicit Triggering(const TestOptions& Options) : Stage{Options, MakeTriggerGame(), "Void"} { SettleQuietly(); }

    static Game MakeTriggerGame() {
        Game Made = MakeGameWith<Trigger>("Trigger");
        Made.AddMap("Void", "");
        return Made;
    }

    Trigger* Button = Spawn<Trigger>({}, &Red);
};

} // namespace

TEST_CASE("a client may call the server from a new actor's first notify and its BeginPlay") {
    Stage Play{AnyLink(), MakeGameWith<Eager>("Eager")};
    Play.Spawn<Eager>("A", &Play.Red)->Cue = 1;
    Play.Settle();
    CHECK(Only(Play.Story("Server"), "call") == Lines{"A call 1 at health 100", "A call 2 at health 100"});
}

TEST_CASE("what a Server RPC writes and calls goes out in that tick") {
    Triggering Play{{}};
    Unit* Victim = Play.Spawn("A");
    Play.SettleQuietly();
    Play.Button->Action = [&] {
        Victim->Health = 1;
        Victim->Shout(2);
    };
    On(Play.Red, Play.Button).Up();
    REQUIRE(Play.Match.RunUntil([&] { return Play.Button->Count == 1; }));
    CHECK(Play.Story(Play.Blue) == Lines{"A health 100 to 1", "A call 2 at health 1"});
}

TEST_CASE("a Server RPC may end its own target or its caller, whose further calls are then dropped") {
    Triggering Play{AnyLink()};
    const bool EndsCaller = GENERATE(false, true);
    int Runs = 0;
    Play.Button->Action = [&] {
        ++Runs;
        if (EndsCaller) {
            Play.Red.GetServerController()->Destroy();
        } else {
            Play.Button->Destroy();
        }
    };
    for (int Call = 0; Call < 3; ++Call) On(Play.Red, Play.Button).Up();
    Play.Match.RunFor(3s);
    CHECK(Runs == 1);
    CHECK(Play.Red.IsPlaying() == !EndsCaller);
    CHECK(Play.Blue.IsPlaying());
}

TEST_CASE("a client may disconnect from a notify or a call") {
    Triggering Play{AnyLink()};
    On(Play.Red, Play.Button).Action = [&] { Play.Red.GetGameInstance().Disconnect(); };
    if (GENERATE(false, true)) {
        Play.Button->Cue = 1;
    } else {
        Play.Button->Down();
    }
    Play.Spawn("A");
    REQUIRE(Play.Match.RunUntil([&] { return Play.Red.GetWorld() == nullptr; }));
    CHECK(Play.Story(Play.Red) == Lines{"A begins", "A ends: Quit"});
}

TEST_CASE("a notify may spawn a local actor and attach it to a replica") {
    Triggering Play{AnyLink()};
    Ref<Unit> Sparks;
    Trigger& Copy = On(Play.Red, Play.Button);
    Copy.Action = [&] {
        Sparks = Copy.GetWorld()->SpawnActor<Unit>();
        Sparks->AttachToActor(&Copy);
    };
    Play.Button->Cue = 1;
    Play.Button->SetActorLocation({4, 0, 0});
    Play.Settle();
    REQUIRE(Sparks);
    CHECK(Sparks->GetActorLocation().x == 4);
    Play.Button->Destroy();
    Play.Settle();
    REQUIRE(Sparks);
    CHECK(Sparks->GetActorLocation().x == 4);
}

TEST_CASE("a reliable call that is made just before a travel runs before the old world ends") {
    Triggering Play{AnyLink()};
    Unit* Herald = Play.Spawn("A");
    Play.SettleQuietly();
    Herald->Health = 1;
    Herald->Shout(2);
    REQUIRE(Play.Match.GetGameInstance().ServerTravel("Void").has_value());
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A health 100 to 1", "A call 2 at health 1", "A ends: LevelTransition"});
}

TEST_CASE("a host's own player runs its calls at once, and they reach no client") {
    Stage Play{{.Listen = true}};
    Unit* Own = Play.Spawn("A");
    Own->SetOwner(Play.Match.GetGameInstance().GetLocalPlayer()->GetPlayerController());
    Own->Secret = "gold";
    Play.SettleQuietly();
    CHECK(Own->IsLocallyOwned());
    CHECK(Own->Answer(1) == CallResult::RanLocally);
    CHECK(Own->Ask(2) == CallResult::RanLocally);
    CHECK(Play.Story("Server") == Lines{"A call 1 at health 100", "A call 2 at health 100"});
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{});
    CHECK(On(Play.Red, Own).Secret == "none");
}
