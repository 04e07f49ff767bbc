#include "replication/stage.h"

using namespace stage;

namespace {

/// Has a static component that does not replicate, and one that only the owner sees.
class Workshop : public Unit {
public:
    Workshop() { Private->SetIsReplicated(false); }

    Ref<Lamp> Private = CreateDefaultSubobject<Lamp>("Private");
    Ref<Lamp> Owned = CreateDefaultSubobject<Lamp>("Owned", rep::OwnerOnly);
};

class Marker : public ActorComponent {};

} // namespace

TEST_CASE("a static component is built on both sides, and its values arrive before it begins play") {
    Stage Play{AnyLink()};
    auto* Keep = Play.Spawn<Tower>("A");
    Keep->Beacon->Power = 5;
    Play.Settle();
    CHECK(Play.Story(Play.Red) ==
          Lines{"lamp registers", "lamp initializes", "lamp power 789 to 5", "lamp begins", "A begins"});
    CHECK(On(Play.Red, Keep).GetComponents<Lamp>() == std::vector{Play.Red.Replica(Keep->Beacon)});
    CHECK(On(Play.Red, Keep->Beacon).GetName() == "Beacon");
}

TEST_CASE("a static component's state replicates only while the component does") {
    Stage Play{AnyLink(), MakeGameWith<Workshop>("Workshop")};
    auto* Shop = Play.Spawn<Workshop>("A", &Play.Red);
    Shop->Private->Power = 1;
    Shop->Owned->Power = 2;
    Play.Settle();
    CHECK(On(Play.Red, Shop).Private->Power == 789);
    CHECK(On(Play.Red, Shop).Owned->Power == 2);
    CHECK(On(Play.Blue, Shop).Owned->Power == 789);

    Shop->Private->SetIsReplicated(true);
    Shop->SetOwner(Play.Blue.GetServerController());
    Play.Settle();
    CHECK(On(Play.Red, Shop).Private->Power == 1);
    CHECK(On(Play.Red, Shop).Owned->Power == 789);
    CHECK(On(Play.Blue, Shop).Owned->Power == 2);
}

TEST_CASE("a static component that the server destroys is gone for newcomers too") {
    Stage Play{AnyLink()};
    auto* Keep = Play.Spawn<Tower>("A");
    Play.Settle();
    Keep->Beacon->DestroyComponent();
    const TestClient& Late = Play.Join("Late");
    CHECK_FALSE(On(Play.Red, Keep).Beacon);
    CHECK_FALSE(On(Late, Keep).Beacon);
    CHECK(Only(Play.Story(Late), "lamp begins") == Lines{});
}

TEST_CASE("a dynamic component goes through its whole lifecycle on a client") {
    Stage Play{AnyLink()};
    Unit* Host = Play.Spawn("A");
    Play.SettleQuietly();
    Lamp* Added = Host->AddComponent<Lamp>([&](Lamp& New) {
        New.Power = 5;
        New.SetupAttachment(Host->GetRootComponent());
        New.SetRelativeLocation({0, 0, 2});
    });
    Play.Settle();
    CHECK(Play.Story(Play.Red) ==
          Lines{"lamp registers", "lamp initializes", "A gets part Lamp", "lamp power 789 to 5", "lamp begins"});
    CHECK(On(Play.Red, Added).GetAttachParent() == On(Play.Red, Host).GetRootComponent());

    Host->SetActorLocation({1, 0, 0});
    Added->SetRelativeLocation({0, 0, 3});
    Added->Deactivate();
    Play.Settle();
    CHECK(On(Play.Red, Added).GetWorldLocation() == glm::vec3{1, 0, 3});
    CHECK_FALSE(On(Play.Red, Added).IsActive());

    Added->DestroyComponent();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A loses part Lamp", "lamp ends: Destroyed", "lamp uninitializes",
                                        "lamp unregisters", "lamp is destroyed"});
    CHECK(On(Play.Red, Host).FindComponent<Lamp>() == nullptr);
}

TEST_CASE("a component with nothing to replicate stays local until it is told otherwise") {
    Stage Play{AnyLink(), MakeGameWith<Marker>("Marker")};
    Unit* Host = Play.Spawn("A");
    auto* Mark = Host->AddComponent<Marker>();
    Play.Settle();
    CHECK(On(Play.Red, Host).FindComponent<Marker>() == nullptr);
    Mark->SetIsReplicated(true);
    Play.Settle();
    CHECK(On(Play.Red, Mark).HasBegunPlay());
}

TEST_CASE("a component that a client adds stays there, and only there") {
    Stage Play{AnyLink()};
    Unit* Host = Play.Spawn("A", &Play.Red);
    Play.Settle();
    const Ref<Lamp> Local = On(Play.Red, Host).AddComponent<Lamp>();
    Host->NewSubobject<Item>();
    Play.Settle();
    REQUIRE(Local);
    CHECK(Local->HasBegunPlay());
    CHECK(Host->FindComponent<Lamp>() == nullptr);
    Host->Destroy();
    Play.Settle();
    CHECK_FALSE(Local);
}

TEST_CASE("a subobject arrives, changes, is replaced and goes while its actor stays") {
    Stage Play{AnyLink()};
    Unit* Host = Play.Spawn("A");
    Play.SettleQuietly();
    auto* First = Host->NewSubobject<Item>();
    Host->Bag.Add(First);
    Play.Settle();
    First->Count = 33;
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A gets part Item", "item count 32 to 33"});

    auto* Second = Host->NewSubobject<Item>();
    Host->Bag.Set(0, Second);
    First->Destroy();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A gets part Item", "A loses part Item"});
    CHECK(On(Play.Red, Host).Bag[0].Get() == &On(Play.Red, Second));

    Second->Destroy();
    Play.Settle();
    CHECK(On(Play.Red, Host).GetSubobjects<Item>().empty());
    CHECK_FALSE(On(Play.Red, Host).Bag[0]);
}

TEST_CASE("subobjects nest under components and each other, and go with their outer") {
    Stage Play{AnyLink()};
    Unit* Host = Play.Spawn("A");
    auto* Light = Host->AddComponent<Lamp>();
    auto* Pouch = Light->NewSubobject<Item>();
    auto* Gem = Pouch->NewSubobject<Item>();
    Gem->Count = 1;
    Play.SettleQuietly();
    const Ref<Item> Copy = &On(Play.Red, Gem);
    CHECK(Copy->Count == 1);
    CHECK(Copy->GetOuter()->GetOuter() == &On(Play.Red, Light));

    SECTION("the component") {
        Light->DestroyComponent();
        Play.Settle();
        CHECK(Only(Play.Story(Play.Red), "loses part").size() == 3);
    }
    SECTION("the actor, which is not told of each") {
        Host->Destroy();
        Play.Settle();
        CHECK(Only(Play.Story(Play.Red), "loses part") == Lines{});
    }
    CHECK_FALSE(Copy);
}

TEST_CASE("dropping the last Ref to a subobject does not destroy it") {
    Stage Play;
    Unit* Host = Play.Spawn("A");
    Host->Bag.Add(Host->NewSubobject<Item>());
    Play.Settle();
    Host->Bag.Clear();
    Play.Settle();
    CHECK(On(Play.Red, Host).GetSubobjects<Item>().size() == 1);
}

TEST_CASE("a part's condition holds for all under it, and follows the owner") {
    Stage Play{AnyLink()};
    Unit* Host = Play.Spawn("A", &Play.Red);
    auto* Pouch = Host->NewSubobject<Item>(rep::OwnerOnly);
    auto* Gem = Pouch->NewSubobject<Item>();
    Host->Bag.Add(Gem);
    Play.Settle();
    CHECK(On(Play.Red, Host).Bag[0].Get() == &On(Play.Red, Gem));
    CHECK(On(Play.Blue, Host).GetSubobjects<Item>().empty());
    CHECK_FALSE(On(Play.Blue, Host).Bag[0]);

    Host->SetOwner(Play.Blue.GetServerController());
    Play.Settle();
    CHECK_FALSE(Play.Red.Replica(Gem));
    CHECK(On(Play.Blue, Host).Bag[0].Get() == &On(Play.Blue, Gem));
}

TEST_CASE("a part's custom condition is asked each tick") {
    Stage Play{AnyLink()};
    auto* Light = Play.Spawn("A")->AddComponent<Lamp>();
    const auto Chosen = std::make_shared<const Actor*>(Play.Red.GetServerController());
    Light->SetNetCondition([Chosen](const Actor& Viewer) { return &Viewer == *Chosen; });
    Play.SettleQuietly();
    CHECK_FALSE(Play.Blue.Replica(Light));
    *Chosen = Play.Blue.GetServerController();
    Play.Settle();
    CHECK(Play.Blue.Replica(Light));
    CHECK(Only(Play.Story(Play.Red), "ends") == Lines{"lamp ends: OutOfRelevancy"});
}

TEST_CASE("a subobject that moves to another actor stays the same object on a client") {
    Stage Play{AnyLink()};
    Unit* Giver = Play.Spawn("Giver");
    Unit* Taker = Play.Spawn("Taker");
    auto* Pouch = Giver->NewSubobject<Item>();
    auto* Gem = Pouch->NewSubobject<Item>();
    Play.SettleQuietly();
    const Ref<Item> Copy = &On(Play.Red, Gem);

    REQUIRE(Pouch->MoveTo(*Taker));
    Gem->Count = 1;
    if (GENERATE(false, true)) Giver->Destroy();
    Play.Settle();
    REQUIRE(Copy);
    CHECK(Copy->GetActor() == &On(Play.Red, Taker));
    CHECK(Only(Play.Story(Play.Red), "item") == Lines{"item count 32 to 1"});
}

TEST_CASE("a subobject that moves out of an actor as that is torn off stays the server's") {
    Stage Play{AnyLink()};
    Unit* Wreck = Play.Spawn("Wreck");
    Unit* Keeper = Play.Spawn("Keeper");
    Item* Saved = Wreck->NewSubobject<Item>();
    Play.Settle();
    const Ref<Item> Copy = &On(Play.Red, Saved);

    Saved->MoveTo(*Keeper);
    Wreck->TearOff();
    Saved->Count = 5;
    Play.Settle();
    REQUIRE(Copy);
    CHECK(Copy->GetActor() == &On(Play.Red, Keeper));
    CHECK(Copy->Count == 5);
}

TEST_CASE("a subobject that moves to or from a hidden actor goes or comes") {
    Stage Play{AnyLink()};
    Unit* Seen = Play.Spawn("Seen");
    Unit* Hidden = Play.Spawn("Hidden");
    Hidden->SetVisibleByDefault(false);
    auto* Gem = Seen->NewSubobject<Item>();
    Seen->Bag.Add(Gem);
    Play.SettleQuietly();
    Gem->MoveTo(*Hidden);
    Gem->Count = 1;
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Seen loses part Item"});
    Gem->MoveTo(*Seen);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Seen gets part Item", "item count 32 to 1"});
    CHECK(On(Play.Red, Seen).Bag[0].Get() == &On(Play.Red, Gem));
}

TEST_CASE("a client that returns finds nothing that went while it was away") {
    Stage Play{AnyLink()};
    Unit* Doomed = Play.Spawn("Doomed");
    Unit* Host = Play.Spawn("Host");
    auto* Light = Host->AddComponent<Lamp>();
    Play.Settle();
    Play.Red.Leave();
    Play.Settle();
    Doomed->Destroy();
    Light->DestroyComponent();
    Play.Red.Rejoin();
    Play.Settle();
    REQUIRE(Play.Red.IsPlaying());
    CHECK(Play.Red.GetWorld()->GetActors<Unit>() == std::vector{&On(Play.Red, Host)});
    CHECK(On(Play.Red, Host).FindComponent<Lamp>() == nullptr);
}
