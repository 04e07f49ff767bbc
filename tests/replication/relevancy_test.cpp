#include "replication/stage.h"

using namespace stage;

namespace {

Game WithMargin(float Metres) {
    Game Made = MakeGame();
    Made.Settings.CullMargin = Metres;
    return Made;
}

/// Red looks from its pawn at the origin, and Blue from its own, a kilometre along X.
struct Field : Stage {
    explicit Field(const TestOptions& Options = {}, float Margin = 0) : Stage{Options, WithMargin(Margin)} {
        BluesPawn->SetActorLocation({1000, 0, 0});
        SettleQuietly();
    }

    Unit* SpawnAt(float X, const std::string& Label = {}) {
        Unit* Spawned = Spawn(Label);
        Spawned->SetActorLocation({X, 0, 0});
        return Spawned;
    }

    /// The names of the clients that have it, once all is settled.
    std::string WhoHas(const Actor* Any) {
        Settle();
        return std::string{Red.Replica(Any) ? "Red" : ""} + (Blue.Replica(Any) ? "Blue" : "");
    }

    Ref<Runner> RedsPawn = SpawnPawn(Red);
    Ref<Runner> BluesPawn = SpawnPawn(Blue);
};

} // namespace

TEST_CASE("an actor is seen up to its cull distance, measured in X and Y") {
    Field Test{AnyLink()};
    Unit* Near = Test.SpawnAt(150);
    Unit* Far = Test.SpawnAt(150.1F);
    Unit* High = Test.Spawn();
    High->SetActorLocation({0, 100, 5000});
    CHECK(Test.WhoHas(Near) == "Red");
    CHECK(Test.WhoHas(Far).empty());
    CHECK(Test.WhoHas(High) == "Red");

    Far->SetNetCullDistance(900);
    Near->SetNetCullDistance(10);
    CHECK(Test.WhoHas(Far) == "RedBlue");
    CHECK(Test.WhoHas(Near).empty());
}

TEST_CASE("sight starts and ends in the very tick in which either side crosses the distance") {
    Field Test;
    const bool ViewerMoves = GENERATE(false, true);
    const float Stride = GENERATE(0.5F, 7.0F, 400.0F);
    Unit* Post = Test.SpawnAt(0);
    Actor* Mover = ViewerMoves ? static_cast<Actor*>(Test.RedsPawn) : Post;
    for (const float Sign : {-1.0F, 1.0F}) {
        for (int Step = 0; static_cast<float>(Step) * Stride < 170; ++Step) {
            Mover->SetActorLocation(Mover->GetActorLocation() + glm::vec3{0, Sign * Stride, 0});
            Test.Match.Step();
            REQUIRE((Test.Red.Replica(Post) != nullptr) == (std::abs(Mover->GetActorLocation().y) <= 150));
        }
    }
}

TEST_CASE("an actor that goes out of range ends play, and returns as a new one") {
    Field Test{AnyLink()};
    Unit* Scout = Test.SpawnAt(0, "Scout");
    Test.SettleQuietly();
    Scout->SetActorLocation({1000, 0, 0});
    Test.Settle();
    CHECK(Test.Story(Test.Red) == Lines{"Scout ends: OutOfRelevancy"});
    CHECK(Test.Story(Test.Blue) == Lines{"Scout begins"});

    Scout->Health = 3;
    Scout->SetActorLocation({0, 0, 0});
    Test.Settle();
    CHECK(Test.Story(Test.Red) == Lines{"Scout health 100 to 3", "Scout begins"});
}

TEST_CASE("the margin keeps an actor at the edge from flickering, and lets none in early") {
    Field Test{{}, 5};
    Unit* Pacer = Test.SpawnAt(154, "Pacer");
    CHECK(Test.WhoHas(Pacer).empty());
    for (int Step = 0; Step < 20; ++Step) {
        Pacer->SetActorLocation({Step % 2 == 0 ? 149 : 155, 0, 0});
        Test.Match.Step();
    }
    CHECK(Test.Story(Test.Red) == Lines{"Pacer begins"});
    Pacer->SetActorLocation({155.1F, 0, 0});
    CHECK(Test.WhoHas(Pacer).empty());
}

TEST_CASE("distance does not hide what is always relevant, owned or instigated by the player") {
    Field Test{AnyLink()};
    Unit* Far = Test.SpawnAt(500);
    Far->SetAlwaysRelevant(true);
    CHECK(Test.WhoHas(Far) == "RedBlue");
    Far->SetAlwaysRelevant(false);
    Far->SetOwner(Test.BluesPawn);
    CHECK(Test.WhoHas(Far) == "Blue");
    Far->SetOwner(nullptr);
    Far->SetInstigator(Test.RedsPawn);
    CHECK(Test.WhoHas(Far) == "Red");
    Test.Red.GetServerController()->UnPossess();
    CHECK(Test.WhoHas(Far).empty());
    CHECK(Test.WhoHas(Test.Blue.GetServerController()->GetPlayerState()) == "RedBlue");
}

TEST_CASE("an attached actor, and one that uses its owner's relevancy, come and go with their leader") {
    Field Test{AnyLink()};
    Unit* Carrier = Test.SpawnAt(0, "Carrier");
    Unit* Sword = Test.SpawnAt(400, "Sword");
    Unit* Drone = Test.SpawnAt(-600, "Drone");
    Sword->AttachToActor(Carrier);
    Drone->SetOwner(Sword);
    Drone->SetUseOwnerRelevancy(true);
    CHECK(Test.WhoHas(Drone) == "Red");
    Test.SettleQuietly();

    Carrier->SetActorLocation({1000, 0, 0});
    CHECK(Test.WhoHas(Drone) == "Blue");
    CHECK(Test.Story(Test.Red) ==
          Lines{"Carrier ends: OutOfRelevancy", "Sword ends: OutOfRelevancy", "Drone ends: OutOfRelevancy"});
    Carrier->SetVisibleByDefault(false);
    CHECK(Test.WhoHas(Drone).empty());
    Sword->DetachFromActor(DetachmentRule::KeepRelative);
    Sword->SetActorLocation({0, 0, 0});
    CHECK(Test.WhoHas(Drone) == "Red");
}

TEST_CASE("an actor that hangs from one which does not replicate is seen by where that carries it") {
    Field Test;
    auto* Crane = Test.Match.Server().SpawnActor<Actor>();
    Unit* Load = Test.SpawnAt(0);
    Load->AttachToActor(Crane);
    CHECK(Test.WhoHas(Load) == "Red");
    Crane->SetActorLocation({1000, 0, 0});
    CHECK(Test.WhoHas(Load) == "Blue");
}

TEST_CASE("an actor stays in sight through one visibility group when either side leaves another") {
    Field Test{AnyLink()};
    PlayerController* Member = Test.Red.GetServerController();
    Unit* Banner = Test.SpawnAt(0, "Banner");
    Banner->SetAlwaysRelevant(true);
    for (Actor* Each : std::array<Actor*, 2>{Member, Banner}) {
        Each->JoinVisibilityGroup("Team");
        Each->JoinVisibilityGroup("Room");
    }
    CHECK(Test.WhoHas(Banner) == "Red");
    Test.SettleQuietly();

    Actor* Leaver = GENERATE(false, true) ? static_cast<Actor*>(Member) : Banner;
    Leaver->LeaveVisibilityGroup("Room");
    CHECK(Test.WhoHas(Banner) == "Red");
    CHECK(Test.Story(Test.Red).empty());
    Member->LeaveVisibilityGroup("Team");
    CHECK(Test.WhoHas(Banner).empty());
    Test.Blue.GetServerController()->JoinVisibilityGroup("Team");
    CHECK(Test.WhoHas(Banner) == "Blue");
}

TEST_CASE("a relevancy rule takes the place of distance, and is asked each tick") {
    Field Test;
    std::string Chosen = "Blue";
    Unit* Signal = Test.SpawnAt(0);
    Signal->SetRelevancyRule([&Chosen](const Actor& Viewer) {
        return Cast<PlayerController>(&Viewer)->GetPlayerState()->GetPlayerName() == Chosen;
    });
    CHECK(Test.WhoHas(Signal) == "Blue");
    Chosen = "nobody";
    CHECK(Test.WhoHas(Signal).empty());
    Signal->SetRelevancyRule({});
    CHECK(Test.WhoHas(Signal) == "Red");
}

TEST_CASE("a player looks from its view target, and from where it was once it has none") {
    Field Test;
    Unit* Camera = Test.SpawnAt(500);
    Unit* Beside = Test.SpawnAt(1010);
    Test.Red.GetServerController()->SetViewTarget(Camera);
    CHECK(Test.WhoHas(Camera) == "Red");
    Camera->Destroy();
    Test.BluesPawn->Destroy();
    CHECK(Test.WhoHas(Test.SpawnAt(10)) == "Red");
    CHECK(Test.WhoHas(Beside) == "Blue");
}

TEST_CASE("a call reaches those in range when it is made, even if its target is gone from there by the tick's end") {
    Field Test{AnyLink()};
    Unit* Ghost = Test.SpawnAt(500, "Ghost");
    Test.SettleQuietly();
    Ghost->SetActorLocation({0, 0, 0});
    Ghost->Shout(1);
    Ghost->SetActorLocation({500, 0, 0});
    Test.Settle();
    CHECK(Only(Test.Story(Test.Red), "call") == Lines{"Ghost call 1 at health 100"});
    CHECK(Test.Story(Test.Blue).empty());
    CHECK(Test.WhoHas(Ghost).empty());
}

TEST_CASE("a call that is still under way does not tell where its target went") {
    Field Test;
    Unit* Ghost = Test.SpawnAt(10);
    Test.Settle();
    float LastSeenAt = 0;
    const Subscription Watching = Test.Red.GetWorld()->OnActorEndPlay.Add(
        [&](Actor& Ending, EndPlayReason) { LastSeenAt = Ending.GetActorLocation().x; });
    Test.Red.DropPacket(Direction::ToClient);
    Ghost->Shout(1);
    Test.Match.Step();
    Ghost->SetActorLocation({500, 0, 0});
    Test.Settle();
    CHECK(Only(Test.Story(Test.Red), "call").size() == 1);
    CHECK(LastSeenAt == 10);
}

TEST_CASE("a distance, a priority or a frequency that makes no sense is refused") {
    Stage Test;
    Unit* Any = Test.Spawn();
    Any->SetNetCullDistance(-1);
    Any->SetNetPriority(0);
    Any->SetNetUpdateFrequency(std::numeric_limits<float>::quiet_NaN());
    CHECK(Only(Test.TakeWarnings(), "takes a finite number").size() == 3);
    CHECK(Any->GetNetCullDistance() == 150);
}
