#include "replication/stage.h"

using namespace stage;

namespace {

struct Card {
    std::string Face;
    std::string Holder; ///< Empty for a card that all may see.

    static void Describe(StructFields<Card>& Fields) { Fields.Add("Face", &Card::Face).Add("Holder", &Card::Holder); }
};

class Table : public Actor {
public:
    ReplicatedArray<std::string> Queue{this, "Queue", rep::OnAdded{&Table::Added}, rep::OnChanged{&Table::Changed},
                                       rep::OnRemoved{&Table::Removed}};
    ReplicatedMap<std::string, int> Scores{this,
                                           "Scores",
                                           rep::Range{0, 99},
                                           rep::OnAdded{&Table::Joined},
                                           rep::OnChanged{&Table::Scored},
                                           rep::OnRemoved{&Table::Left}};
    ReplicatedArray<Card> Cards{this, "Cards", rep::Filter{&Table::MaySee}};
    ReplicatedArray<int> Numbers{this, "Numbers"};
    ReplicatedMap<int, int> Squares{this, "Squares"};
    ReplicatedArray<bool> Flags{this, "Flags", rep::OnRep{&Table::OnRep_Flags}};
    ReplicatedArray<int> Hand{this, "Hand", rep::OwnerOnly};
    bool Showdown = false;

    void Added(std::size_t Index, const std::string& New) { Tell(*this, "added {} at {}", New, Index); }
    void Changed(std::size_t Index, const std::string& Old) { Tell(*this, "changed {} to {}", Old, Queue[Index]); }
    void Removed(std::size_t Index, const std::string& Old) { Tell(*this, "removed {} from {}", Old, Index); }
    void Joined(const std::string& Name, int New) { Tell(*this, "{} joined with {}", Name, New); }
    void Scored(const std::string& Name, int Old) { Tell(*this, "{} went from {}", Name, Old); }
    void Left(const std::string& Name, int Old) { Tell(*this, "{} left with {}", Name, Old); }
    void OnRep_Flags() { Tell(*this, "{} flags", Flags.Num()); }

    bool MaySee(const Card& Dealt, const PlayerController& Viewer) const {
        return Showdown || Dealt.Holder.empty() || Dealt.Holder == Viewer.GetPlayerState()->GetPlayerName();
    }

    Lines GetFaces() const {
        Lines Faces;
        for (const Card& Each : Cards) Faces.push_back(Each.Face);
        return Faces;
    }
};

/// Starts with two elements, and adds one as it begins play.
class Stocked : public Actor {
public:
    Stocked() {
        Stock.Add(1);
        Stock.Add(2);
        Prices.Set("axe", 5);
        Prices.Set("bow", 9);
        Till.Add(100);
    }
    ReplicatedMap<std::string, int> Prices{this, "Prices"};
    ReplicatedArray<int> Till{this, "Till", rep::OwnerOnly};
    ReplicatedArray<int> Stock{this, "Stock"};

    void BeginPlay() override {
        if (HasAuthority()) Stock.Add(3);
    }
};

struct AtTable : Stage {
    explicit AtTable(const TestOptions& Options = {}) : Stage{Options, MakeGameWith<Table>("Table")} {}
    Table* Board = Spawn<Table>();
};

void EditAtRandom(Table& Board, Random& Dice) {
    const int Value = static_cast<int>(Dice.Below(1000));
    const std::size_t Index = Dice.Below(Board.Numbers.Num());
    switch (Board.Numbers.IsEmpty() ? 0 : Dice.Below(7)) {
    case 0: Board.Numbers.Add(Value); break;
    case 1: Board.Numbers.Insert(Index, Value); break;
    case 2: Board.Numbers.Set(Index, Value); break;
    case 3: Board.Numbers.RemoveAt(Index); break;
    case 4: Board.Numbers.RemoveIf([Value](int Each) { return Each % 50 == Value; }); break;
    case 5: Board.Squares.Set(Value % 20, Value); break;
    default: Board.Squares.Remove(Value % 20); break;
    }
}

} // namespace

TEST_CASE("the removal callback names the element that went and the index that it had") {
    AtTable Play{AnyLink()};
    for (const char* Name : {"a", "b", "c"}) Play.Board->Queue.Add(Name);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"added a at 0", "added b at 1", "added c at 2"});
    Play.Board->Queue.RemoveAt(0);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"removed a from 0"});
}

TEST_CASE("an array reports removals from the back, then additions, then edits") {
    AtTable Play{AnyLink()};
    ReplicatedArray<std::string>& Queue = Play.Board->Queue;
    for (const char* Name : {"a", "b", "c", "d"}) Queue.Add(Name);
    Play.SettleQuietly();
    Queue.Set(1, "B");
    Queue.Insert(0, "x");
    Queue.Remove("a");
    Queue.Remove("c");
    Queue.Add("never seen");
    Queue.Remove("never seen");
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"removed c from 2", "removed a from 0", "added x at 0", "changed b to B"});
    CHECK(On(Play.Red, Play.Board).Queue.Get() == Lines{"x", "B", "d"});
}

TEST_CASE("a map reports its changes by key, and keeps its keys sorted") {
    AtTable Play{AnyLink()};
    auto& Scores = Play.Board->Scores;
    Scores.Set("Zed", 1);
    Scores.Set("Amy", 2);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Amy joined with 2", "Zed joined with 1"});
    Scores.Modify("Zed", [](int& Score) { Score += 5; });
    Scores.Set("Kim", 3);
    Scores.Remove("Amy");
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Amy left with 2", "Kim joined with 3", "Zed went from 1"});
    CHECK(On(Play.Red, Play.Board).Scores.Get() == std::vector<std::pair<std::string, int>>{{"Kim", 3}, {"Zed", 6}});
}

TEST_CASE("a collection's notify runs once for all edits of a tick") {
    AtTable Play{AnyLink()};
    Play.Settle();
    for (const bool Flag : {true, false, true}) Play.Board->Flags.Add(Flag);
    Play.Settle();
    Play.Board->Flags.Clear();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"3 flags", "0 flags"});
}

TEST_CASE("in every frame a collection is the server's of that tick, and its changes add up to it") {
    AtTable Play{AnyLink()};
    Play.Settle();
    const Table& Copy = On(Play.Red, Play.Board);
    std::vector<int> Rebuilt;
    const Subscription Following = Copy.Numbers.Observe([&](const ReplicatedArray<int>::Change& Change) {
        const auto At = Rebuilt.begin() + static_cast<std::ptrdiff_t>(Change.Key);
        if (Change.Kind == ChangeKind::Removed) Rebuilt.erase(At);
        if (Change.Kind == ChangeKind::Added) Rebuilt.insert(At, Change.New);
        if (Change.Kind == ChangeKind::Changed) *At = Change.New;
    });

    std::map<TickNumber, std::pair<std::vector<int>, std::vector<std::pair<int, int>>>> History;
    int Checked = 0;
    const Subscription Checking = Play.Red.OnFrame.Add([&] {
        const auto Then = History.find(Play.Red.GetWorld()->GetServerTick());
        if (Then == History.end()) return;
        ++Checked;
        CHECK(Copy.Numbers.Get() == Then->second.first);
        CHECK(Copy.Squares.Get() == Then->second.second);
        CHECK(Rebuilt == Copy.Numbers.Get());
    });
    Random Dice{7};
    for (int Tick = 0; Tick < 300; ++Tick) {
        for (std::size_t Edits = Dice.Below(4); Edits > 0; --Edits) EditAtRandom(*Play.Board, Dice);
        History[Play.Match.Server().GetServerTick() + 1] = {Play.Board->Numbers.Get(), Play.Board->Squares.Get()};
        Play.Match.Step();
    }
    Play.Settle();
    CHECK(Checked > 100);
}

TEST_CASE("any number of insertions at one place keeps the order") {
    AtTable Play{AnyLink()};
    Play.Board->Numbers.Add(-1);
    Play.Board->Numbers.Add(-2);
    for (int Round = 0; Round < 100; ++Round) {
        Play.Board->Numbers.Insert(1, Round);
        Play.Match.Step();
    }
    Play.Settle();
    CHECK(On(Play.Red, Play.Board).Numbers.Get() == Play.Board->Numbers.Get());
}

TEST_CASE("an edit costs its element and not the collection") {
    AtTable Play;
    for (int Index = 0; Index < 2000; ++Index) {
        Play.Board->Numbers.Add(Index * 1000);
        Play.Board->Squares.Set(Index * 2, Index * Index);
    }
    CHECK(Play.BytesFor([&] { Play.Board->Numbers.Set(1000, 1); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Numbers.Add(1); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Numbers.Insert(0, 1); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Numbers.Insert(500, 1); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Numbers.RemoveAt(0); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Squares.Set(2, 5); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Squares.Set(3, 5); }) < 60);
    CHECK(Play.BytesFor([&] { Play.Board->Squares.Remove(0); }) < 60);
}

TEST_CASE("a client holds each element from the constructor and from BeginPlay once") {
    Stage Play{AnyLink(), MakeGameWith<Stocked>("Stocked")};
    const TestClient& Late = Play.Match.Join("?Name=Late");
    REQUIRE(Play.Match.RunUntil([&] { return Late.GetServerController() != nullptr; }));
    auto* Shop = Play.Spawn<Stocked>();
    Play.Settle();
    CHECK(On(Late, Shop).Stock.Get() == std::vector{1, 2, 3});

    Shop->Stock.RemoveAt(0);
    CHECK(On(Play.Join("Later"), Shop).Stock.Get() == std::vector{2, 3});
    CHECK(On(Late, Shop).Stock.Get() == std::vector{2, 3});
}

TEST_CASE("a filter gives each client its own elements, in the server's order") {
    AtTable Play{AnyLink()};
    const Wiretap Tap{Play.Blue};
    for (const Card& Each : {Card{"ace of spades", "Red"}, Card{"open", ""}, Card{"two of hearts", "Blue"}}) {
        Play.Board->Cards.Add(Each);
    }
    Play.Settle();
    CHECK(On(Play.Red, Play.Board).GetFaces() == Lines{"ace of spades", "open"});
    CHECK(On(Play.Blue, Play.Board).GetFaces() == Lines{"open", "two of hearts"});
    CHECK(Tap.Heard("two of hearts"));
    CHECK_FALSE(Tap.Heard("ace of spades"));

    SECTION("and is asked again without a write") {
        Play.Board->Showdown = true;
        Play.Settle();
        CHECK(On(Play.Blue, Play.Board).GetFaces() == Lines{"ace of spades", "open", "two of hearts"});
        Play.Board->Showdown = false;
        Play.Settle();
        CHECK(On(Play.Blue, Play.Board).GetFaces() == Lines{"open", "two of hearts"});
    }
}

TEST_CASE("a withheld element is revealed in its place after the indices have shifted") {
    AtTable Play{AnyLink()};
    ReplicatedArray<Card>& Cards = Play.Board->Cards;
    for (const Card& Each : {Card{"a", ""}, Card{"b", "Blue"}, Card{"c", ""}}) Cards.Add(Each);
    Play.Settle();
    Cards.RemoveAt(0);
    Play.Match.Step(GENERATE(0, 1));
    Cards.Modify(0, [](Card& Withheld) { Withheld.Holder.clear(); });
    Play.Board->Numbers.Add(5);
    Play.Settle();
    CHECK(On(Play.Red, Play.Board).GetFaces() == Lines{"b", "c"});
    CHECK(On(Play.Red, Play.Board).Numbers.Get() == std::vector{5});
}

TEST_CASE("a collection that a client may not see is empty") {
    AtTable Play{AnyLink()};
    Play.Board->Hand.Add(4);
    Play.Board->SetOwner(Play.Red.GetServerController());
    Play.Settle();
    CHECK(On(Play.Red, Play.Board).Hand.Get() == std::vector{4});
    CHECK(On(Play.Blue, Play.Board).Hand.IsEmpty());

    Play.Board->SetOwner(Play.Blue.GetServerController());
    Play.Settle();
    CHECK(On(Play.Red, Play.Board).Hand.IsEmpty());
    CHECK(On(Play.Blue, Play.Board).Hand.Get() == std::vector{4});
}

TEST_CASE("a hidden collection is empty even if its constructor fills it") {
    Stage Play{AnyLink(), MakeGameWith<Stocked>("Stocked")};
    const auto* Shop = Play.Spawn<Stocked>({}, &Play.Red);
    Play.Settle();
    CHECK(On(Play.Red, Shop).Till.Get() == std::vector{100});
    CHECK(On(Play.Blue, Shop).Till.IsEmpty());
}

TEST_CASE("a key that is removed and set again in one tick is held once") {
    Stage Play{AnyLink(), MakeGameWith<Stocked>("Stocked")};
    auto* Shop = Play.Spawn<Stocked>();
    Play.Settle();
    Shop->Prices.Remove("axe");
    Shop->Prices.Set("axe", 6);
    const std::vector<std::pair<std::string, int>> Expected{{"axe", 6}, {"bow", 9}};
    CHECK(On(Play.Join("Late"), Shop).Prices.Get() == Expected);
    CHECK(On(Play.Red, Shop).Prices.Get() == Expected);
}

TEST_CASE("elements from a map file are edited like any others") {
    Game Played = MakeGameWith<Table>("Table");
    Played.AddMap("Den", "[[Actors]]\nClass = 'Table'\nName = 'Oak'\nProperties = { Queue = ['a', 'b'], Hand = [1] }");
    Stage Play{AnyLink(), Played, "Den"};
    CHECK(Play.Story(Play.Red) == Lines{"added a at 0", "added b at 1"});
    auto* Board = Play.Match.Server().FindActor<Table>();
    Board->Queue.RemoveAt(0);
    Board->Queue.Add("c");
    CHECK(Play.Story(Play.Join("Late")) == Lines{"added b at 0", "added c at 1"});
    CHECK(Play.Story(Play.Red) == Lines{"removed a from 0", "added c at 1"});
    CHECK(On(Play.Red, Board).Hand.IsEmpty());
}

TEST_CASE("a newcomer does not pay for elements that are long gone") {
    AtTable Play;
    const std::size_t Before = Play.Join("Early").GetTraffic(Direction::ToClient).Bytes;
    for (int Round = 0; Round < 20; ++Round) {
        for (int Index = 0; Index < 100; ++Index) Play.Board->Numbers.Add(Index);
        Play.Match.Step();
        Play.Board->Numbers.Clear();
    }
    CHECK(Play.Join("Late").GetTraffic(Direction::ToClient).Bytes < Before + 200);
}
