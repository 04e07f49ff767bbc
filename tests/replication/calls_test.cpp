#include "replication/stage.h"

#include <algorithm>
#include <numeric>

using namespace stage;

namespace {

/// Keeps the numbers that it is called with.
class Counter : public Actor {
public:
    ServerRpc<int> Up{this, "Up", &Counter::Note, rep::Reliable};
    ServerRpc<int> UpLossy{this, "UpLossy", &Counter::Note};
    ServerRpc<int> Checked{this, "Checked", &Counter::Note, rep::Reliable, rep::Validate{&Counter::IsFair}};
    ClientRpc<int> Down{this, "Down", &Counter::Note, rep::Reliable};
    ClientRpc<int> DownLossy{this, "DownLossy", &Counter::Note};
    MulticastRpc<int> AllLossy{this, "AllLossy", &Counter::Note};
    ServerRpc<Ref<Item>, std::string, float> Use{this,          "Use",          &Counter::OnUse,
                                                 rep::Reliable, rep::Step{0.5}, rep::Range{0, 10}};
    ServerRpc<std::vector<std::uint8_t>> Upload{this, "Upload", &Counter::OnData, rep::Reliable};
    ClientRpc<std::vector<std::uint8_t>> Download{this, "Download", &Counter::OnData, rep::Reliable};

    std::vector<int> Heard;
    std::vector<std::uint8_t> Data;

    void Note(int Number) { Heard.push_back(Number); }
    bool IsFair(int Number) { return Number <= 6; }
    void OnUse(const Ref<Item>& Used, const std::string& How, float Force) {
        Tell(*this, "{} {} by {}", How, Used ? Used->Count.Get() : -1, Force);
    }
    void OnData(const std::vector<std::uint8_t>& Given) {
        Data = Given;
        Note(-1);
    }
};

/// Red owns a Counter.
struct Counting : Stage {
    explicit Counting(const TestOptions& Options) : Stage{Options, MakeGameWith<Counter>("Counter")} { Settle(); }
    Counter* Desk = Spawn<Counter>({}, &Red);
};

std::vector<int> Sequence(int Count) {
    std::vector<int> Numbers(static_cast<std::size_t>(Count));
    std::iota(Numbers.begin(), Numbers.end(), 0);
    return Numbers;
}

/// Settles, and names the machines on which a call ran.
std::string WhereItRan(Stage& Play) {
    Play.Settle();
    std::string Peers;
    for (const char* Peer : {"Server", "Red", "Blue"}) Peers += std::string(Play.Story(Peer).size(), *Peer);
    return Peers;
}

template <class T>
void CheckWhereCallsRun(Stage& Play, T& Target) {
    Play.SettleQuietly();
    CHECK(Target.Ask(1) == CallResult::RanLocally);
    CHECK(WhereItRan(Play) == "S");
    CHECK(Target.Answer(1) == CallResult::Sent);
    CHECK(WhereItRan(Play) == "R");
    CHECK(Target.Shout(1) == CallResult::Sent);
    CHECK(WhereItRan(Play) == "SRB");

    CHECK(On(Play.Red, &Target).Ask(1) == CallResult::Sent);
    CHECK(WhereItRan(Play) == "S");
    CHECK(On(Play.Red, &Target).Answer(1) == CallResult::RanLocally);
    CHECK(WhereItRan(Play) == "R");
    CHECK(On(Play.Blue, &Target).Answer(1) == CallResult::RanLocally);
    CHECK(WhereItRan(Play) == "B");
    CHECK(On(Play.Blue, &Target).Shout(1) == CallResult::RanLocally);
    CHECK(WhereItRan(Play) == "B");

    CHECK(On(Play.Blue, &Target).Ask(1) == CallResult::NotOwner);
    CHECK(Only(Play.TakeWarnings(), "Ask").size() == 1);
    CHECK(WhereItRan(Play).empty());
}

} // namespace

TEST_CASE("each kind of call runs where its caller and the owner say") {
    Stage Play{AnyLink()};
    auto* Keep = Play.Spawn<Tower>("A", &Play.Red);
    SECTION("on an actor") { CheckWhereCallsRun(Play, *Keep); }
    SECTION("on a static component") { CheckWhereCallsRun(Play, *Keep->Beacon); }
    SECTION("on a dynamic component") { CheckWhereCallsRun(Play, *Keep->AddComponent<Lamp>()); }
    SECTION("on a subobject") { CheckWhereCallsRun(Play, *Keep->Beacon->NewSubobject<Item>()); }
}

TEST_CASE("a Client RPC on an actor without a remote owner runs on the server") {
    Stage Play;
    Unit* Stray = Play.Spawn("A");
    Play.SettleQuietly();
    CHECK(Stray->Answer(1) == CallResult::RanLocally);
    CHECK(WhereItRan(Play) == "S");
}

TEST_CASE("a Client RPC on a part that its owner may not see says so") {
    Stage Play;
    auto* Rumour = Play.Spawn("A", &Play.Red)->NewSubobject<Item>(rep::SkipOwner);
    Play.SettleQuietly();
    CHECK(Rumour->Answer(1) == CallResult::NotVisible);
    CHECK(Play.TakeWarnings().size() == 1);
    CHECK(WhereItRan(Play).empty());
}

TEST_CASE("reliable calls run once and in order, both ways, at 40% loss") {
    TestOptions Link = BadLink(GENERATE(1U, 2U, 3U));
    Link.Loss = 0.4;
    Counting Play{Link};
    Counter& Copy = On(Play.Red, Play.Desk);
    for (int Number = 0; Number < 1000; ++Number) {
        Play.Desk->Down(Number);
        Copy.Up(Number);
        if (Number % 7 == 0) Play.Match.Step();
    }
    Play.Settle();
    CHECK(Copy.Heard == Sequence(1000));
    CHECK(Play.Desk->Heard == Sequence(1000));
}

TEST_CASE("reliable calls keep their order across actors") {
    Stage Play{AnyLink()};
    Unit* Older = Play.Spawn("A", &Play.Red);
    Unit* Newer = Play.Spawn("B", &Play.Red);
    auto* Gem = Older->NewSubobject<Item>();
    Play.SettleQuietly();
    Newer->Answer(1);
    Gem->Shout(2);
    Older->Answer(3);
    Newer->Shout(4);
    Play.Settle();
    CHECK(Play.Story(Play.Red) ==
          Lines{"B call 1 at health 100", "item call 2", "A call 3 at health 100", "B call 4 at health 100"});
}

TEST_CASE("unreliable calls run at most once and never late") {
    Counting Play{BadLink(GENERATE(1U, 2U))};
    Counter& Copy = On(Play.Red, Play.Desk);
    for (int Number = 0; Number < 200; ++Number) {
        Play.Desk->DownLossy(Number);
        Copy.UpLossy(Number);
        Play.Match.Step();
    }
    Play.Match.RunFor(1s);
    for (const std::vector<int>& Heard : {Copy.Heard, Play.Desk->Heard}) {
        CHECK(std::ranges::adjacent_find(Heard, std::greater_equal{}) == Heard.end());
        CHECK(Heard.size() > 70);
        CHECK(Heard.size() < 200);
    }
}

TEST_CASE("a good link loses no unreliable multicast, however many a tick has") {
    Counting Play{{}};
    for (int Number = 0; Number < 20; ++Number) Play.Desk->AllLossy(Number);
    Play.Match.Step(3);
    CHECK(On(Play.Blue, Play.Desk).Heard == Sequence(20));
}

TEST_CASE("a call runs on the state of its tick or later, after a new target's BeginPlay") {
    Stage Play{AnyLink()};
    Unit* Target = Play.Spawn("A", &Play.Red);
    Target->Shout(1);
    Target->Health = 50;
    Play.Settle();
    CHECK(Play.Story(Play.Blue) == Lines{"A health 100 to 50", "A begins", "A call 1 at health 50"});
}

TEST_CASE("a call has its recipients fixed when it is made") {
    Stage Play{AnyLink()};
    Unit* Target = Play.Spawn("A", &Play.Red);
    Target->SetVisibleTo(*Play.Blue.GetServerController(), false);
    Play.SettleQuietly();
    Target->Answer(1);
    Target->Shout(2);
    Target->SetVisibleTo(*Play.Blue.GetServerController(), true);
    Target->SetOwner(Play.Blue.GetServerController());
    CHECK(Only(Play.Story(Play.Join("Late")), "call") == Lines{});
    CHECK(Only(Play.Story(Play.Red), "call") == Lines{"A call 1 at health 100", "A call 2 at health 100"});
    CHECK(Only(Play.Story(Play.Blue), "call") == Lines{});
}

TEST_CASE("a call brings its target and arguments past the budget") {
    Stage Play{WithBudget({}, 3000)};
    for (int Index = 0; Index < 300; ++Index) Play.Spawn(std::string(100, 'x'));
    Unit* Speaker = Play.Spawn("Speaker");
    Speaker->Point(Play.Spawn("Subject"));
    Play.Match.RunFor(1s);
    CHECK(Only(Play.Story(Play.Red), "points") == Lines{"Speaker points at Subject"});
    CHECK(Play.Red.GetWorld()->GetActors<Unit>().size() < 100);
}

TEST_CASE("a departing target gets its last visible state, then the call, then EndPlay") {
    Stage Play{AnyLink()};
    Unit* Target = Play.Spawn("A", &Play.Red);
    Play.SettleQuietly();
    Target->Health = 0;
    Target->Shout(1);

    SECTION("when it is destroyed") {
        Target->Answer(2);
        Target->Destroy();
        Play.Settle();
        CHECK(Play.Story(Play.Red) ==
              Lines{"A health 100 to 0", "A call 1 at health 0", "A call 2 at health 0", "A ends: Destroyed"});
    }
    SECTION("when it is hidden") {
        Target->SetVisibleTo(*Play.Blue.GetServerController(), false);
        Target->Health = 77;
        Play.Settle();
        CHECK(Play.Story(Play.Blue) == Lines{"A health 100 to 0", "A call 1 at health 0", "A ends: OutOfRelevancy"});
    }
}

TEST_CASE("a part that is destroyed after a call gets the call first") {
    Stage Play{AnyLink()};
    auto* Gem = Play.Spawn("A")->NewSubobject<Item>();
    Play.SettleQuietly();
    Gem->Count = 0;
    Gem->Shout(1);
    Gem->Destroy();
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"item count 32 to 0", "item call 1", "A loses part Item"});
}

TEST_CASE("a call reaches a target that came and went while the link was down") {
    Stage Play;
    Play.Red.SetLink({.Loss = 1});
    Unit* Brief = Play.Spawn("A");
    Play.Match.Step();
    Brief->Shout(1);
    Play.Match.Step();
    Brief->Destroy();
    Play.Match.Step(10);
    Play.Red.SetLink({});
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"A begins", "A call 1 at health 100", "A ends: Destroyed"});
}

TEST_CASE("an argument that was destroyed or hidden since the call reads null") {
    Stage Play{AnyLink()};
    Unit* Speaker = Play.Spawn("Speaker");
    Unit* Doomed = Play.Spawn("Doomed");
    Unit* Hidden = Play.Spawn("Hidden");
    Speaker->Point(Doomed);
    Speaker->Point(Hidden);
    Doomed->Destroy();
    Hidden->SetVisibleByDefault(false);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"Speaker begins", "Speaker points at nothing", "Speaker points at nothing"});
}

TEST_CASE("a call on an actor that is born and destroyed within a tick is dropped, and later ones run") {
    Stage Play{AnyLink()};
    Unit* Lasting = Play.Spawn("B");
    Play.SettleQuietly();
    Unit* Brief = Play.Spawn("A");
    Brief->Shout(1);
    Brief->Destroy();
    Lasting->Shout(2);
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"B call 2 at health 100"});
}

TEST_CASE("a client's call on what is gone or no longer its own is dropped without penalty") {
    Stage Play{AnyLink()};
    Unit* Doomed = Play.Spawn("Doomed", &Play.Red);
    Unit* Sold = Play.Spawn("Sold", &Play.Red);
    Unit* Kept = Play.Spawn("Kept", &Play.Red);
    Play.SettleQuietly();
    for (const Unit* Each : {Doomed, Sold, Kept}) CHECK(On(Play.Red, Each).Ask(1) == CallResult::Sent);
    Doomed->Destroy();
    Sold->SetOwner(Play.Blue.GetServerController());
    Play.Settle();
    CHECK(Only(Play.Story("Server"), "call") == Lines{"Kept call 1 at health 100"});
    CHECK(Play.Red.IsPlaying());
}

TEST_CASE("a client's arguments arrive at their precision, and name only what it may see") {
    Counting Play{AnyLink()};
    auto* Gem = Play.Desk->NewSubobject<Item>();
    Play.SettleQuietly();
    const Counter& Copy = On(Play.Red, Play.Desk);
    Copy.Use(&On(Play.Red, Gem), "polish", 2.4F);
    Play.Settle();
    Copy.Use(&On(Play.Red, Gem), "steal", 1);
    Gem->SetNetCondition(rep::SkipOwner);
    Play.Settle();
    CHECK(Play.Story("Server") == Lines{"polish 32 by 2.5", "steal -1 by 1"});
}

TEST_CASE("a failed validation skips the call and disconnects only its caller") {
    Counting Play{AnyLink()};
    for (const int Roll : {6, 7, 1}) On(Play.Red, Play.Desk).Checked(Roll);
    REQUIRE(Play.Match.RunUntil([&] { return !Play.Red.IsPlaying(); }));
    CHECK(Play.Desk->Heard == std::vector{6});
    CHECK_THAT(Play.Red.GetFailure(), Catch::Matchers::ContainsSubstring("Checked"));
    CHECK(Play.Blue.IsPlaying());
}

TEST_CASE("a call that is larger than a frame keeps its place among the others") {
    Counting Play{AnyLink()};
    Counter& Copy = On(Play.Red, Play.Desk);
    const std::vector<std::uint8_t> Data = Noise(60000);
    Play.Desk->Down(1);
    Play.Desk->Download(Data);
    Play.Desk->Down(2);
    Copy.Up(1);
    Copy.Upload(Data);
    Copy.Up(2);
    Play.Settle();
    for (const Counter* Each : {&Copy, Play.Desk}) {
        CHECK(Each->Heard == std::vector{1, -1, 2});
        CHECK((Each->Data == Data));
    }
}

TEST_CASE("a client that cannot keep up with reliable calls is closed with a reason") {
    Counting Play{WithBudget({}, 2000)};
    const std::vector<std::uint8_t> Data = Noise(200000);
    NetworkFailure Failure = NetworkFailure::NoAnswer;
    const Subscription Listening = Play.Red.GetGameInstance().OnNetworkFailure.Add(
        [&](NetworkFailure Code, const std::string& /*Text*/) { Failure = Code; });
    for (int Tick = 0; Tick < 600 && Play.Red.IsPlaying(); ++Tick) {
        Play.Desk->Download(Data);
        Play.Match.Step();
    }
    CHECK(Failure == NetworkFailure::TooSlow);
    CHECK(Play.Blue.IsPlaying());
}
