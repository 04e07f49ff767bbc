#include "replication/stage.h"

#include <algorithm>

using namespace stage;

namespace {

class Ledger : public Actor {
public:
    ReplicatedArray<int> Entries{this, "Entries"};
    ServerRpc<int> Up{this, "Up", &Ledger::Count, rep::Reliable};
    ClientRpc<int> Down{this, "Down", &Ledger::Count, rep::Reliable};
    int InOrder = 0;

    void Count(int Number) { InOrder = Number == InOrder ? InOrder + 1 : -1; }
};

class Pebble : public Actor {
public:
    Replicated<int> Number{this, "Number"};
};

TestOptions TenPercentLoss() { return {.Latency = 50ms, .Loss = 0.1, .BytesPerSecond = GENERATE(0U, 100'000U)}; }

/// Moves the client's pawn each tick until `Arrived`, and requires that the client never goes long without seeing so.
void RunWhileLoading(TestMatch& Match, const TestClient& Client, Runner& Own, const std::function<bool()>& Arrived) {
    int LastSeen = -1;
    int Unchanged = 0;
    int Longest = 0;
    REQUIRE(Match.RunUntil([&] {
        const Runner* Copy = Client.Replica(&Own);
        const int Seen = Copy ? Copy->Steps.Get() : -1;
        Unchanged = Seen == std::exchange(LastSeen, Seen) ? Unchanged + 1 : 0;
        if (Client.IsPlaying()) Longest = std::max(Longest, Unchanged);
        ++Own.Steps;
        return Arrived();
    }));
    CHECK(LastSeen >= 0);
    CHECK(Longest <= 8);
}

/// A few ticks of everything that carries an id or a tick.
void Churn(Stage& Play, int Ticks) {
    Unit* Keeper = Play.Spawn("Keeper", &Play.Red);
    Play.SettleQuietly();
    Lines Expected;
    for (int Tick = 0; Tick < Ticks; ++Tick) {
        if (Keeper->Target && Tick % 3 != 0) Keeper->Target->Destroy();
        Keeper->Target = Play.Spawn<Tower>();
        Keeper->Bag.Add(Keeper->NewSubobject<Item>());
        Keeper->Bag[Keeper->Bag.Num() - 1]->Answer(Tick);
        Expected.push_back(fmt::format("item call {}", Tick));
        Play.Match.Step();
    }
    Play.Settle();
    CHECK(Only(Play.Story(Play.Red), "call") == Expected);
    On(Play.Red, Keeper->Bag[Keeper->Bag.Num() - 1]).Ask(-1);
    CHECK(Play.Join("Late").Replica(Keeper->Target));
    CHECK(Only(Play.Story("Server"), "call") == Lines{"item call -1"});
}

} // namespace

TEST_CASE("a property of a mebibyte arrives at 10% loss while the pawn keeps moving") {
    Stage Play{TenPercentLoss()};
    Runner* Own = Play.SpawnPawn(Play.Red);
    Unit* Archive = Play.Spawn("A");
    Play.Settle();
    Archive->Blob = Noise(1U << 20U);
    const std::size_t Before = Play.Red.GetTraffic(Direction::ToClient).Bytes;
    RunWhileLoading(Play.Match, Play.Red, *Own, [&] { return !On(Play.Red, Archive).Blob->empty(); });
    CHECK((*On(Play.Red, Archive).Blob == *Archive->Blob));
    CHECK(Play.Red.GetTraffic(Direction::ToClient).Bytes - Before < 3U << 19U);
}

TEST_CASE("an array of 10,000 elements arrives at 10% loss while the pawn keeps moving") {
    Stage Play{TenPercentLoss(), MakeGameWith<Ledger>("Ledger")};
    Runner* Own = Play.SpawnPawn(Play.Red);
    auto* Book = Play.Spawn<Ledger>();
    Play.Settle();
    for (int Index = 0; Index < 10000; ++Index) Book->Entries.Add(Index * 7919);
    RunWhileLoading(Play.Match, Play.Red, *Own, [&] { return !On(Play.Red, Book).Entries.IsEmpty(); });
    CHECK((On(Play.Red, Book).Entries.Get() == Book->Entries.Get()));
}

TEST_CASE("a join into 10,000 actors finishes at 10% loss while the pawn keeps moving") {
    TestMatch Match{MakeGameWith<Pebble>("Pebble"), {}, TenPercentLoss()};
    for (int Index = 0; Index < 10000; ++Index) Match.Server().SpawnActor<Pebble>()->Number = Index;
    const TestClient& Late = Match.Join();
    REQUIRE(Match.RunUntil([&] { return Late.GetServerController() != nullptr; }));
    auto* Own = Match.Server().SpawnActor<Runner>();
    Late.GetServerController()->Possess(*Own);
    RunWhileLoading(Match, Late, *Own,
                    [&] { return Late.IsPlaying() && Late.GetWorld()->GetActors<Pebble>().size() == 10000; });
    CHECK(Match.Settle());
    CHECK(Match.Warnings() == Lines{});
}

TEST_CASE("a large value that is written every tick still arrives, whole and with its actor") {
    Stage Play{TenPercentLoss()};
    Unit* Archive = Play.Spawn("A");
    Play.Settle();
    const Unit& Copy = On(Play.Red, Archive);
    REQUIRE(Play.Match.RunUntil([&] {
        ++Archive->Health;
        Archive->Blob = std::vector(60000, static_cast<std::uint8_t>(Archive->Health));
        if (!Copy.Blob->empty()) REQUIRE((*Copy.Blob == std::vector(60000, static_cast<std::uint8_t>(Copy.Health))));
        return Copy.Health > 130;
    }));
    Play.Settle();
}

TEST_CASE("an actor that is destroyed during its transfer does not linger") {
    Stage Play{TenPercentLoss()};
    Unit* Archive = Play.Spawn("A");
    Archive->Blob = Noise(200000);
    Play.Match.Step(3);
    Archive->Destroy();
    Play.Match.RunFor(10s);
    Play.Settle();
    CHECK(Play.Red.GetWorld()->GetActors<Unit>().empty());
}

TEST_CASE("an idle world sends only keep-alives, and a write wakes it") {
    Stage Play;
    std::vector<Unit*> Sleepers(500);
    for (Unit*& Each : Sleepers) Each = Play.Spawn<Tower>("Sleeper");
    Play.Settle();
    Play.Match.RunFor(1s);
    const std::array Ways{Direction::ToClient, Direction::ToServer};
    const std::array Before{Play.Red.GetTraffic(Ways[0]), Play.Red.GetTraffic(Ways[1])};
    for (int Tick = 0; Tick < 600; ++Tick) {
        Sleepers[7]->Health = 100;
        Play.Match.Step();
    }
    for (std::size_t Way = 0; Way < Ways.size(); ++Way) {
        const std::size_t Packets = Play.Red.GetTraffic(Ways[Way]).Packets - Before[Way].Packets;
        CHECK(Packets <= 20 * 10);
        CHECK(Play.Red.GetTraffic(Ways[Way]).Bytes - Before[Way].Bytes <= Packets * 24);
    }

    Sleepers[7]->Health = 1;
    Play.Match.Step();
    CHECK(On(Play.Red, Sleepers[7]).Health == 1);
}

TEST_CASE("a change costs its property, and not its actor or its neighbours") {
    Stage Play;
    auto* Keep = Play.Spawn<Tower>(std::string(500, 'x'));
    for (int Index = 0; Index < 100; ++Index) Keep->Bag.Add(Keep->NewSubobject<Item>());
    CHECK(Play.BytesFor([&] { Keep->Health = 1; }) < 50);
    CHECK(Play.BytesFor([&] { Keep->Bag[50]->Count = 1; }) < 50);
    CHECK(Play.BytesFor([&] { Keep->Bag.Add(Keep->NewSubobject<Item>()); }) < 70);
    CHECK(Play.BytesFor([&] { Keep->Bag[3]->Destroy(); }) < 70);
}

TEST_CASE("replication runs across the wrap of the low bits of ticks and ids") {
    const std::uint64_t Edge = std::uint64_t{1} << GENERATE(8U, 16U, 24U, 31U, 32U, 53U);
    TestOptions Options = BadLink();
    Options.FirstTick = Edge - 100;
    Options.FirstId = ObjectId{Edge - 100};
    Stage Play{Options};
    REQUIRE(Play.Match.Server().GetServerTick() < Edge);
    Churn(Play, 120);
    CHECK(Play.Red.GetWorld()->GetServerTick() > Edge);
}

TEST_CASE("replication runs across the wrap of frame and call numbers") {
    constexpr int Ticks = 70000;
    TestMatch Match{MakeGameWith<Ledger>("Ledger"), {}, {.Latency = 20ms, .Loss = 0.1, .Duplication = 0.1}};
    const TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());
    auto* Book = Match.Server().SpawnActor<Ledger>();
    Book->SetOwner(Red.GetServerController());
    Book->Entries.Add(0);
    REQUIRE(Match.Settle());
    Ledger& Copy = On(Red, Book);
    for (int Tick = 0; Tick < Ticks && Red.IsPlaying(); ++Tick) {
        Book->Entries.Set(0, Tick);
        Book->Down(Tick);
        Copy.Up(Tick);
        Match.Step();
    }
    REQUIRE(Match.Settle());
    REQUIRE(Red.IsPlaying());
    CHECK(Book->InOrder == Ticks);
    CHECK(Copy.InOrder == Ticks);
}

TEST_CASE("replication runs across the wrap of the count of maps") {
    Game Played = MakeGame();
    Played.AddMap("Void", "");
    Stage Play{{.Latency = 20ms, .Duplication = 0.2, .Reordering = 0.2}, Played, "Void"};
    for (int Travel = 0; Travel < 260; ++Travel) {
        REQUIRE(Play.Match.GetGameInstance().ServerTravel("Void").has_value());
        Play.Match.Step();
        Play.Spawn("A")->Health = Travel;
        Play.Settle();
    }
    REQUIRE(Play.Red.IsPlaying());
    CHECK(Play.Red.GetWorld()->FindActor<Unit>()->Health == 259);
}

TEST_CASE("a player joins although the GameState itself is large") {
    Stage Play{TenPercentLoss()};
    GameStateBase* Shared = GetGameState(Play.Match.Server());
    for (int Index = 0; Index < 5000; ++Index) Shared->NewSubobject<Item>()->Count = Index * 7919;
    CHECK(On(Play.Join("Late"), Shared).GetSubobjects<Item>().size() == 5000);
}
