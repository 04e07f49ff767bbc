#include "replication/stage.h"

using namespace stage;

namespace {

class Sign : public Unit {
public:
    Property<int> Weight{this, "Weight"};
    Replicated<int> Born{this, "Born", 0, rep::InitialOnly};
};

TEST_CASE("why names each reason for which a client lacks an actor") {
    using Case = std::pair<const char*, void (*)(Unit&, Stage&)>;
    const auto [Reason, Hide] = GENERATE(
        Case{"it is owner-only", [](Unit& It, Stage&) { It.SetOnlyRelevantToOwner(true); }},
        Case{"by SetVisibleByDefault", [](Unit& It, Stage&) { It.SetVisibleByDefault(false); }},
        Case{"by SetVisibleTo", [](Unit& It, Stage& Play) { It.SetVisibleTo(*Play.Red.GetServerController(), false); }},
        Case{"visibility groups: Cellar", [](Unit& It, Stage&) { It.JoinVisibilityGroup("Cellar"); }},
        Case{"its relevancy rule", [](Unit& It, Stage&) { It.SetRelevancyRule([](const Actor&) { return false; }); }},
        Case{"torn off", [](Unit& It, Stage&) { It.TearOff(); }},
        Case{"and of that: it is 300 m away", [](Unit& It, Stage& Play) {
                 Unit* Carrier = Play.Spawn("Carrier");
                 Carrier->SetActorLocation({300, 0, 0});
                 It.AttachToActor(Carrier);
             }});
    Stage Play;
    Unit* Asked = Play.Spawn("A");
    Play.Settle();
    Play.Match.Step(3);
    CHECK(Play.Match.Why(*Asked, Play.Red).starts_with("the client has it, up to date"));
    Hide(*Asked, Play);
    Play.Settle();
    CHECK_THAT(Play.Match.Why(*Asked, Play.Red), Catch::Matchers::ContainsSubstring(Reason));
}

TEST_CASE("why names each value that a client lacks, and no other") {
    Stage Play{{}, MakeGameWith<Sign>("Sign")};
    auto* Asked = Play.Match.Server().SpawnActor<Sign>();
    Asked->Target = Play.Spawn("Far");
    Asked->Target->SetActorLocation({300, 0, 0});
    Play.Settle();
    Play.Match.Step(3);
    CHECK(Play.Match.Why(*Asked, Play.Red) ==
          fmt::format("the client has it, up to date\n"
                      "{0}.Target reads null for {1}, which this player does not see\n"
                      "{0}.Secret is owner-only, and this player does not own the actor\n"
                      "{0}.Weight is a Property, which is never sent: declare it Replicated\n"
                      "{0}.Born is sent only when the actor arrives",
                      Asked->GetPath(), Asked->Target->GetPath()));
}

TEST_CASE("why says that an update frequency holds an actor back") {
    Stage Play;
    Unit* Slow = Play.Spawn("A");
    Slow->SetNetUpdateFrequency(1);
    Play.Settle();
    for (int Tick = 0; Tick < 5; ++Tick) {
        Slow->Health -= 1;
        Play.Match.Step();
    }
    CHECK(Play.Match.Why(*Slow, Play.Red).starts_with("it is held back by its update frequency of 1 a second"));
}

TEST_CASE("why says for how many ticks the budget has held an actor back") {
    Stage Play{WithBudget({}, 5000)};
    std::vector<Unit*> Crowd(60);
    for (Unit*& Each : Crowd) Each = Play.Spawn("A");
    Play.Settle();
    for (Unit* Each : Crowd) Each->Blob = Noise(300, ToNumber(Each->GetId()));
    Play.Match.Step(3);
    CHECK(std::ranges::any_of(Crowd, [&](const Unit* Each) {
        return Play.Match.Why(*Each, Play.Red).starts_with("it is held back by the budget for 3 ticks");
    }));
}

} // namespace
