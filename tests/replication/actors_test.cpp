#include "replication/stage.h"

#include <numbers>

using namespace stage;

namespace {

/// Reads its target in BeginPlay and EndPlay.
class Mourner : public Unit {
protected:
    void BeginPlay() override { Tell(*this, "{} meets {}", Label, Target ? Target->Label.Get() : "nobody"); }
    void EndPlay(EndPlayReason /*Reason*/) override {
        Tell(*this, "{} leaves {}", Label, Target ? Target->Label.Get() : "nobody");
    }
};

struct Aim {
    Ref<Lamp> Part;
    std::vector<Ref<Object>> Others;

    static void Describe(StructFields<Aim>& Fields) { Fields.Add("Part", &Aim::Part).Add("Others", &Aim::Others); }
};

class Watcher : public Actor {
public:
    Replicated<Aim> Watched{this, "Watched"};
    ReplicatedMap<int, Ref<Unit>> BySlot{this, "BySlot", rep::OnChanged{&Watcher::Changed}};

    void Changed(int Slot, const Ref<Unit>& /*Old*/) {
        Tell(*this, "slot {} is {}", Slot, *BySlot.Find(Slot) ? "set" : "empty");
    }
};

/// Does not replicate, so each machine has its own.
class Rock : public Actor {};

constexpr const char* Yard = R"(
[[Actors]]
Class = "Unit"
Name = "Guard"
Location = [3, 0, 0]
Properties = { Label = "a guard from the map", Health = 70, Target = "Chief" }

[[Actors]]
Class = "Tower"
Name = "Chief"
Properties = { Label = "Chief" }

[[Actors]]
Class = "Rock"
Name = "Boulder"
)";

Game MakeYard() {
    Game Made = MakeGameWith<Rock>("Rock");
    Made.Register<Watcher>("Watcher");
    Made.AddMap("Yard", Yard);
    return Made;
}

} // namespace

// Spawning and destroying

TEST_CASE("an actor that is spawned and destroyed within one tick never arrives") {
    Stage Play{AnyLink()};
    Play.Spawn("Bullet")->Destroy();
    Play.Match.RunFor(2s);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{});
}

TEST_CASE("an actor whose arrival was never acknowledged still goes") {
    Stage Play;
    Unit* Bullet = Play.Spawn("Bullet");
    Play.Red.SetLink({.Latency = 300ms});
    Play.Match.Step();
    Bullet->Destroy();
    Play.Match.RunFor(2s);
    CHECK(Play.Story(Play.Red) == Lines{"Bullet begins", "Bullet ends: Destroyed"});
}

TEST_CASE("bullets that come and go never stop the updates of other actors") {
    Stage Play{AnyLink()};
    Runner* Shooter = Play.SpawnPawn(Play.Red);
    Play.Settle();
    int Frames = 0;
    const TickNumber Start = Play.Match.Server().GetServerTick();
    const Subscription Checking = Play.Blue.OnFrame.Add([&] {
        const TickNumber Tick = Play.Blue.GetWorld()->GetServerTick();
        if (Tick <= Start || Tick > Start + 150) return;
        ++Frames;
        CHECK(On(Play.Blue, Shooter).Steps == static_cast<int>(Tick - Start));
    });
    for (int Tick = 0; Tick < 150; ++Tick) {
        ++Shooter->Steps;
        Play.Spawn("Bullet", &Play.Red)->SetLifeSpan(40ms * (1 + (Tick % 5)));
        Play.Match.Step();
    }
    Play.Match.RunFor(1s);
    Play.Settle();
    const Lines Told = Play.Story(Play.Blue);
    CHECK(Frames > 50);
    CHECK(Only(Told, "begins").size() > 50);
    CHECK(Only(Told, "begins").size() == Only(Told, "ends: Destroyed").size());
}

TEST_CASE("a deferred actor arrives only once it is finished") {
    Stage Play;
    Unit* Pending = Play.Match.Server().SpawnActorDeferred<Unit>();
    Play.Match.Step(5);
    CHECK_FALSE(Play.Red.Replica(Pending));
    Pending->Label = "A";
    Pending->FinishSpawning();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A begins"});
}

TEST_CASE("an actor replicates only while it is asked to") {
    Stage Play{AnyLink(), MakeYard()};
    auto* Stone = Play.Spawn<Rock>();
    Play.Settle();
    CHECK_FALSE(Play.Red.Replica(Stone));
    Stone->SetIsReplicated(true);
    Play.Settle();
    CHECK(Play.Red.Replica(Stone));
    Stone->SetIsReplicated(false);
    Play.Settle();
    CHECK_FALSE(Play.Red.Replica(Stone));
}

// References

TEST_CASE("actors that refer to each other find each other in BeginPlay, and in EndPlay when they go together") {
    Stage Play{AnyLink(), MakeGameWith<Mourner>("Mourner")};
    auto* Player = Play.Spawn<Mourner>("Player");
    auto* Pet = Play.Spawn<Mourner>("Pet");
    Player->Target = Pet;
    Pet->Target = Player;
    const Lines Meeting{"Player targets Pet", "Pet targets Player", "Player meets Pet", "Pet meets Player"};
    CHECK(Play.Story(Play.Join("Late")) == Meeting);
    CHECK(Play.Story(Play.Red) == Meeting);

    Player->Destroy();
    Pet->Destroy();
    Play.Settle();
    CHECK(Only(Play.Story(Play.Red), "leaves") == Lines{"Player leaves Pet", "Pet leaves Player"});
}

TEST_CASE("a reference reads null while its target is missing, and resolves with a notify each time it arrives") {
    Stage Play{AnyLink()};
    Unit* Hunter = Play.Spawn("Hunter");
    Unit* Prey = Play.Spawn("Prey");
    Prey->SetVisibleByDefault(false);
    Hunter->Target = Prey;
    Play.SettleQuietly();
    for (int Round = 0; Round < 3; ++Round) {
        CHECK_FALSE(On(Play.Red, Hunter).Target);
        Prey->SetVisibleByDefault(true);
        Play.Settle();
        CHECK(Play.Story(Play.Red) == Lines{"Hunter targets Prey", "Prey begins"});
        Prey->SetVisibleByDefault(false);
        Play.SettleQuietly();
    }
}

TEST_CASE("a client is notified when the target of a reference is destroyed") {
    Stage Play{AnyLink()};
    Unit* Hunter = Play.Spawn("Hunter");
    Hunter->Target = Play.Spawn("Prey");
    Play.SettleQuietly();
    Hunter->Target->Destroy();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Hunter targets nothing", "Prey ends: Destroyed"});
}

TEST_CASE("a reference to an actor that the budget holds back resolves when that arrives") {
    Stage Play{WithBudget(AnyLink(), 6000)};
    Unit* Hunter = Play.Spawn("Hunter");
    Play.SettleQuietly();
    Unit* Prey = Play.Spawn("Prey");
    Prey->Blob = Noise(20000);
    Hunter->Target = Prey;
    Play.Settle();
    CHECK(Only(Play.Story(Play.Red), "targets Prey").size() == 1);
}

TEST_CASE("references to parts resolve inside structs, lists and maps") {
    Stage Play{AnyLink(), MakeYard()};
    auto* Keep = Play.Spawn<Tower>("Keep");
    auto* Gem = Keep->NewSubobject<Item>();
    auto* Guard = Play.Spawn<Watcher>();
    Guard->Watched = Aim{Keep->Beacon, {Gem, nullptr, Keep}};
    Guard->BySlot.Set(4, Keep);
    Keep->SetVisibleByDefault(false);
    Play.SettleQuietly();
    const Aim& Seen = *On(Play.Red, Guard).Watched;
    CHECK_FALSE(Seen.Part);

    Keep->SetVisibleByDefault(true);
    Play.Settle();
    CHECK(Seen.Part.Get() == &On(Play.Red, Keep->Beacon));
    CHECK(Seen.Others == std::vector<Ref<Object>>{&On(Play.Red, Gem), nullptr, &On(Play.Red, Keep)});
    CHECK(Only(Play.Story(Play.Red), "slot") == Lines{"slot 4 is set"});
}

TEST_CASE("a reference to an actor that does not replicate resolves only if the map placed it") {
    Stage Play{AnyLink(), MakeYard(), "Yard"};
    auto* Guard = Play.Spawn<Watcher>();
    Guard->Watched = Aim{nullptr, {Play.Match.Server().FindActor<Rock>("Boulder"), Play.Spawn<Rock>()}};
    Play.Settle();
    CHECK(On(Play.Red, Guard).Watched->Others ==
          std::vector<Ref<Object>>{Play.Red.GetWorld()->FindActor<Rock>("Boulder"), nullptr});
}

// Transforms

TEST_CASE("a transform arrives to a centimetre, 1/1024 of a turn and a thousandth of its scale") {
    Stage Play{AnyLink()};
    Unit* Mover = Play.Spawn("A");
    Mover->SetAlwaysRelevant(true);
    Play.Settle();
    const glm::vec3 Up{0, 0, 1};
    Mover->SetActorTransform({{1234.567F, -0.004F, 8}, glm::angleAxis(1.0F, Up), {1, 2.0004F, 0.5F}});
    Play.Settle();
    const Transform Seen = On(Play.Red, Mover).GetActorTransform();
    CHECK(Seen.Location == glm::vec3{1234.57F, 0, 8});
    CHECK(glm::angle(Seen.Rotation) == Catch::Approx(163 * std::numbers::pi / 512));
    CHECK(Seen.Scale == glm::vec3{1, 2, 0.5F});
}

TEST_CASE("an attached actor follows its parent for nothing, and stays in place when that is destroyed") {
    Stage Play;
    auto* Ship = Play.Spawn<Tower>("Ship");
    std::vector<Unit*> Crew;
    for (int Index = 0; Index < 50; ++Index) {
        Crew.push_back(Play.Spawn("Sailor"));
        Crew.back()->SetActorLocation({0, Index, 0});
        Crew.back()->AttachToComponent(Ship->Beacon);
    }
    CHECK(Play.BytesFor([&] { Ship->SetActorLocation({10, 0, 0}); }) < 50);
    CHECK(On(Play.Red, Crew[7]).GetActorLocation() == glm::vec3{10, 7, 0});
    CHECK(On(Play.Red, Ship).Beacon->GetAttachChildren().size() == 50);

    Ship->Destroy();
    Play.Settle();
    CHECK(On(Play.Red, Crew[7]).GetAttachParentActor() == nullptr);
    CHECK(On(Play.Red, Crew[7]).GetActorLocation() == glm::vec3{10, 7, 0});
}

TEST_CASE("a character and its equipment leave a client once each, and are attached again on their return") {
    Stage Play{AnyLink()};
    Unit* Knight = Play.Spawn("Knight");
    Unit* Sword = Play.Spawn("Sword");
    Sword->AttachToActor(Knight);
    Sword->SetOwner(Knight);
    Play.SettleQuietly();
    for (Unit* Each : {Knight, Sword}) Each->SetVisibleByDefault(false);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Knight ends: OutOfRelevancy", "Sword ends: OutOfRelevancy"});

    for (Unit* Each : {Sword, Knight}) {
        Each->SetVisibleByDefault(true);
        Play.Settle();
    }
    CHECK(On(Play.Red, Sword).GetAttachParentActor() == &On(Play.Red, Knight));
}

// Placed actors

TEST_CASE("a placed actor begins play on a client only with the server's state") {
    Stage Play{AnyLink(), MakeYard(), "Yard"};
    auto* Guard = Play.Match.Server().FindActor<Unit>("Guard");
    Guard->Label = "Guard";
    Guard->Health = 100;
    const TestClient& Late = Play.Join("Late");
    CHECK(Only(Play.Story(Late), "Guard") == Lines{"Guard targets Chief", "Guard begins"});
    CHECK(Late.GetWorld()->FindActor<Unit>("Guard") == &On(Late, Guard));
    CHECK(On(Late, Guard).Health == 100);
    CHECK(On(Late, Guard).GetActorLocation() == glm::vec3{3, 0, 0});
}

TEST_CASE("what a placed actor has from the map is not sent") {
    Stage Play{{}, MakeYard(), "Yard"};
    Play.Spawn("a guard from the server");
    TestClient& Late = Play.Match.Join("?Name=Late");
    const Wiretap Tap{Late};
    Play.Settle();
    CHECK(Late.GetWorld()->FindActor<Unit>("Guard")->Label == "a guard from the map");
    CHECK(Tap.Heard("a guard from the server"));
    CHECK_FALSE(Tap.Heard("a guard from the map"));
}

TEST_CASE("a placed actor that was destroyed never exists for a newcomer") {
    Stage Play{AnyLink(), MakeYard(), "Yard"};
    Play.Match.Server().FindActor<Unit>("Chief")->Destroy();
    const TestClient& Late = Play.Join("Late");
    CHECK(Only(Play.Story(Late), "Chief") == Lines{});
    CHECK(Late.GetWorld()->FindActor<Unit>("Chief") == nullptr);
    CHECK_FALSE(Late.GetWorld()->FindActor<Unit>("Guard")->Target);
}

TEST_CASE("a placed actor that is hidden ends play, and returns fresh") {
    Stage Play{AnyLink(), MakeYard(), "Yard"};
    auto* Guard = Play.Match.Server().FindActor<Unit>("Guard");
    Guard->Health = 1;
    Play.SettleQuietly();
    Guard->SetVisibleByDefault(false);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"a guard from the map ends: OutOfRelevancy"});
    Guard->Health = 70;
    Guard->SetVisibleByDefault(true);
    Play.Settle();
    CHECK(Only(Play.Story(Play.Red), "health") == Lines{"a guard from the map health 100 to 70"});
    CHECK(On(Play.Red, Guard).GetName() == "Guard");
}

// Tearing off

TEST_CASE("a torn-off actor gets its last state and becomes each client's own") {
    Stage Play{AnyLink()};
    Unit* Corpse = Play.Spawn("Corpse");
    Play.SettleQuietly();
    const Ref<Unit> Copy = &On(Play.Red, Corpse);
    Corpse->Health = 0;
    Corpse->TearOff();
    Play.Match.Step();
    Corpse->Health = 5;
    Corpse->Shout(1);
    Play.TakeWarnings();
    REQUIRE(Play.Match.RunUntil([&] { return Copy->IsTornOff(); }));
    CHECK(Play.Join("Late").GetWorld()->GetActors<Unit>().empty());

    Corpse->Destroy();
    Play.Match.RunFor(2s);
    CHECK(Play.Story(Play.Red) == Lines{"Corpse health 100 to 0", "Corpse is torn off at health 0"});
    REQUIRE(Copy);
    CHECK(Copy->GetLocalRole() == NetRole::Authority);
    Copy->Health = 9;
    CHECK(Copy->Destroy());
    Play.Settle();
}

TEST_CASE("a torn-off actor gets its last call and keeps its parts, even if the server destroys it at once") {
    Stage Play{AnyLink()};
    auto* Wreck = Play.Spawn<Tower>("Wreck", &Play.Red);
    Wreck->Bag.Add(Wreck->NewSubobject<Item>());
    Play.Settle();
    const Ref<Tower> Copy = &On(Play.Red, Wreck);
    Wreck->Shout(1);
    Wreck->TearOff();
    Wreck->Destroy();
    REQUIRE(Play.Match.RunUntil([&] { return !Copy || Copy->IsTornOff(); }));
    REQUIRE(Copy);
    CHECK(Only(Play.Story(Play.Red), "call") == Lines{"Wreck call 1 at health 100"});
    REQUIRE(Copy->Bag[0]);
    Copy->Bag[0]->Count = 1;
    Copy->Beacon->Power = 2;
    Play.Settle();
    CHECK(Copy->Bag[0]->Count == 1);
}
