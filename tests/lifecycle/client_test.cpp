#include "engine/probes.h"
#include "support/catch.h"

#include <troupe/testing.h>

using namespace probes;
using namespace std::chrono_literals;

namespace {

constexpr std::string_view Yard = R"(
[[Actors]]
Class = "Rig"
Name = "First"

[[Actors]]
Class = "Probe"
Name = "Second"
Properties.Level = 3
)";

Game MakeGame() {
    Game Made{"Lifecycle"};
    RegisterProbes(Made);
    Made.AddMap("Yard", std::string{Yard});
    Made.AddMap("Void", "");
    return Made;
}

/// A server and one client, which has joined.
struct Watch {
    explicit Watch(std::string_view Map = "Void", const TestOptions& Options = {})
        : Match{MakeGame(), Map, Options}, Red{Match.Join("?Name=Red")} {
        REQUIRE(Match.Settle());
    }

    /// Settles, and returns the probes' calls on `Peer` since the last look that contain `Wanted`.
    Lines Take(std::string_view Wanted = {}, const std::string& Peer = "Red") {
        REQUIRE(Match.Settle());
        Lines Calls;
        const std::vector<LogLine>& All = Match.GetLog();
        for (std::size_t& Next = LinesRead[Peer]; Next < All.size(); ++Next) {
            const std::string& Text = All[Next].Text;
            const bool IsCall = Text.find('.') < Text.find(' ');
            if (All[Next].Peer == Peer && IsCall && Text.find(Wanted) != std::string::npos) Calls.push_back(Text);
        }
        return Calls;
    }

    /// A probe that the client has, with the calls so far taken.
    template <class T = Probe>
    T* Arrived(const std::string& Label) {
        T* Spawned = Spawn<T>(Match.Server(), Label);
        Take();
        return Spawned;
    }

    TestMatch Match;
    TestClient& Red;
    std::map<std::string, std::size_t> LinesRead;
};

} // namespace

TEST_CASE("an actor that replicates in runs the hooks of a spawn, then its notifies, PostNetInit and BeginPlay") {
    Watch Test{"Void", {.Latency = 40ms, .Loss = GENERATE(0.0, 0.3)}};
    Spawn<Rig>(Test.Match.Server(), "A", [](Rig& New) { New.Level = 2; });
    CHECK(Test.Take() == Lines{"Arm.OnRegister", "A.PostActorCreated", "A.OnConstruction", "A.PreInitialize",
                               "Arm.OnActivated", "Arm.Initialize", "A.PostInitialize", "A.OnRep(0 to 2)",
                               "A.PostNetInit", "Arm.BeginPlay", "A.BeginPlay"});
}

TEST_CASE_METHOD(Watch, "a client sees nothing of a deferred spawn until it is finished") {
    auto* Paused = Match.Server().SpawnActorDeferred<Probe>({}, [](Probe& New) { New.Label = "A"; });
    Match.Step(10);
    CHECK(Red.Replica(Paused) == nullptr);
    Paused->FinishSpawning();
    CHECK(Take("Play") == Lines{"A.BeginPlay"});
}

TEST_CASE("placed actors get PostLoad, and all are initialized before any begins play") {
    Watch Test{"Yard"};
    Lines Expected{"Arm.OnRegister",       "First.PostLoad",       "Second.PostLoad",
                   "First.PreInitialize",  "Arm.OnActivated",      "Arm.Initialize",
                   "First.PostInitialize", "Second.PreInitialize", "Second.PostInitialize"};
    const std::string Peer = GENERATE("Server", "Red");
    if (Peer == "Red") {
        Expected.insert(Expected.end(), {"Second.OnRep(0 to 3)", "First.PostNetInit", "Second.PostNetInit"});
    }
    Expected.insert(Expected.end(), {"Arm.BeginPlay", "First.BeginPlay", "Second.BeginPlay"});
    CHECK(Test.Take({}, Peer) == Expected);
}

TEST_CASE("a listen server's player gets the notifies of placed values, as its clients do") {
    Watch Test{"Yard", {.Listen = true}};
    CHECK(Test.Take("OnRep", "Server") == Lines{"Second.OnRep(0 to 3)"});
}

TEST_CASE_METHOD(Watch, "a replica is destroyed in the same order as its original") {
    Arrived<Rig>("A")->Destroy();
    CHECK(Take() == Lines{"A.EndPlay(Destroyed)", "Arm.EndPlay(Destroyed)", "Arm.Uninitialize", "Arm.OnUnregister",
                          "Arm.OnComponentDestroyed"});
    CHECK(Match.Warnings().empty());
}

TEST_CASE_METHOD(Watch, "a client learns why an actor ends play") {
    Probe* Watched = Arrived("A");
    bool Destroyed = false;
    const Subscription Gone = Red.Replica(Watched)->OnDestroyed.Add([&](Actor&) { Destroyed = true; });
    SECTION("out of relevancy, from which it returns fresh") {
        Watched->SetVisibleByDefault(false);
        CHECK(Take() == Lines{"A.EndPlay(OutOfRelevancy)"});
        Watched->SetVisibleByDefault(true);
        CHECK(Take().front() == "A.PostActorCreated");
    }
    SECTION("a travel") {
        REQUIRE(Match.GetGameInstance().ServerTravel("Void"));
        CHECK(Take() == Lines{"A.EndPlay(LevelTransition)"});
    }
    SECTION("leaving") {
        Red.Leave();
        CHECK(Take() == Lines{"A.EndPlay(Quit)"});
    }
    CHECK_FALSE(Destroyed);
}

TEST_CASE_METHOD(Watch, "replicas that end together can still read each other") {
    Probe* First = Arrived("A");
    Probe* Second = Arrived("B");
    First->Friend = Second;
    Second->Friend = First;
    Take();
    int Readable = 0;
    for (Probe* Copy : {Red.Replica(First), Red.Replica(Second)}) {
        Copy->In["EndPlay"] = [&Readable, Copy] { Readable += Copy->Friend ? 1 : 0; };
    }
    First->Destroy();
    Second->Destroy();
    Take();
    CHECK(Readable == 2);
}

TEST_CASE_METHOD(Watch, "a dynamic component comes and goes on a client with its whole lifecycle") {
    Part* Added = AddPart(*Arrived("A"), "C");
    CHECK(Take() == Lines{"C.OnRegister", "C.OnActivated", "C.Initialize", "A.OnSubobjectCreated", "C.BeginPlay"});
    Added->DestroyComponent();
    CHECK(Take() == Lines{"A.OnSubobjectDestroy", "C.EndPlay(Destroyed)", "C.Uninitialize", "C.OnUnregister",
                          "C.OnComponentDestroyed"});
    CHECK(Match.Warnings().empty());
}

TEST_CASE_METHOD(Watch, "a replica's activation and ticking follow the server") {
    Part* Arm = Arrived<Rig>("A")->Arm;
    Arm->Deactivate();
    CHECK(Take() == Lines{"Arm.OnDeactivated"});
    Red.Replica(Arm)->PrimaryComponentTick.CanEverTick = true;
    Match.Step(3);
    CHECK(Take().empty());
    Arm->Activate();
    Match.Step(3);
    const Lines Calls = Take();
    REQUIRE(Calls.size() >= 2);
    CHECK(Calls[0] == "Arm.OnActivated");
    CHECK(Calls[1] == "Arm.Tick");
}

TEST_CASE_METHOD(Watch, "a client cannot change, move or destroy what belongs to the server") {
    Rig* Original = Arrived<Rig>("A");
    const Object* Item = Original->NewSubobject<Object>();
    Take();
    Rig& Copy = *Red.Replica(Original);
    Copy.Level = 4;
    Copy.SetActorLocation({1, 0, 0});
    Copy.SetOwner(Red.GetController());
    Copy.SetLifeSpan(1ms);
    Copy.Arm->Deactivate();
    Copy.Arm->DetachFromComponent();
    CHECK_FALSE(Red.Replica(Item)->MoveTo(*Copy.Arm));
    CHECK_FALSE(Copy.Arm->DestroyComponent());
    CHECK_FALSE(Copy.Destroy());
    CHECK(Match.CountLogged("belongs to the server") == 9);
    CHECK(Match.Differences().empty());
    CHECK(Copy.Arm->IsActive());
}

TEST_CASE_METHOD(Watch, "a lifespan runs only on the authority") {
    Probe* Mortal = Spawn(Match.Server(), "A", [](Probe& New) { New.InitialLifeSpan = 5s; });
    Take();
    CHECK(Red.Replica(Mortal)->GetLifeSpan() == 0s);
    Match.RunFor(5s);
    CHECK(Take() == Lines{"A.EndPlay(Destroyed)"});
}

TEST_CASE_METHOD(Watch, "what a client makes is its own, and goes with the replica that holds it") {
    Probe* Original = Arrived("A");
    Probe* Local = Spawn(*Red.GetWorld(), "Local");
    AddPart(*Red.Replica(Original), "C");
    Local->AttachToActor(Red.Replica(Original));
    Original->SetActorLocation({5, 0, 0});
    Take();
    CHECK(Local->GetLocalRole() == NetRole::Authority);
    CHECK(Local->GetRemoteRole() == NetRole::None);
    Original->Destroy();
    CHECK(Take("EndPlay") == Lines{"A.EndPlay(Destroyed)", "C.EndPlay(Destroyed)"});
    CHECK(Local->GetActorLocation().x == Catch::Approx(5));
    CHECK(Local->Destroy());
}

TEST_CASE_METHOD(Watch, "ownership hooks run on the owning client, through a chain of owners") {
    Probe* Body = Arrived("Body");
    Arrived("Gun")->SetOwner(Body);
    Body->SetOwner(Red.GetServerController());
    CHECK(Take() == Lines{"Body.OnGainedOwnership", "Gun.OnGainedOwnership"});
    CHECK(Take("Ownership", "Server").empty());
    Body->Destroy();
    CHECK(Take("Ownership") == Lines{"Gun.OnLostOwnership"});
}

TEST_CASE_METHOD(Watch, "attachment replicates, resolves when the parent arrives and ends in place") {
    Rig* Parent = Spawn<Rig>(Match.Server(), "Parent", [](Rig& New) { New.SetVisibleByDefault(false); });
    Parent->SetActorLocation({10, 0, 0});
    Probe* Child = Arrived("Child");
    Child->SetActorLocation({1, 0, 0});
    Child->AttachToComponent(Parent->Arm);
    Child->SetAlwaysRelevant(true);
    Take();
    const Probe& Copy = *Red.Replica(Child);
    CHECK(Copy.GetAttachParentActor() == nullptr);

    Parent->SetVisibleByDefault(true);
    Take();
    CHECK(Red.Replica(Parent)->Arm->GetAttachChildren() == std::vector{Copy.GetRootComponent()});
    CHECK(Copy.GetActorLocation().x == Catch::Approx(11));

    Parent->Destroy();
    Take();
    CHECK(Copy.GetAttachParentActor() == nullptr);
    CHECK(Copy.GetActorLocation().x == Catch::Approx(11));
    CHECK(Match.Warnings().empty());
}

TEST_CASE_METHOD(Watch, "a promoted child becomes the root on a client too") {
    Rig* Original = Arrived<Rig>("A");
    Original->SetActorLocation({3, 0, 0});
    Original->GetRootComponent()->DestroyComponent(true);
    Take();
    const Rig& Copy = *Red.Replica(Original);
    CHECK(Copy.GetRootComponent() == Copy.Arm.Get());
    CHECK(Copy.GetActorLocation().x == Catch::Approx(3));
}

TEST_CASE_METHOD(Watch, "a torn-off replica outlives its original, as the client's own") {
    Probe* Original = Arrived("A");
    const Ref<Probe> Copy = Red.Replica(Original);
    Original->Level = 1;
    Original->TearOff();
    Original->Destroy();
    CHECK(Take() == Lines{"A.OnRep(0 to 1)", "A.TornOff"});
    REQUIRE(Copy);
    CHECK(Copy->Destroy());
}
