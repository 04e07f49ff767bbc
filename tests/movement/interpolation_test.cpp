#include "movement/field.h"

#include <cmath>

using namespace field;

namespace {

/// Steps the match, and calls `Draw` with the time since the tick for each frame of a 144 Hz display.
template <class Drawer>
void Watch(TestMatch& Match, Seconds Span, const Drawer& Draw) {
    Seconds NextFrame{0};
    for (const Seconds End = Match.GetTime() + Span; Match.GetTime() < End; NextFrame -= TickLength) {
        Match.Step();
        for (; NextFrame < TickLength; NextFrame += FrameLength) Draw(NextFrame);
    }
}

/// Judges the frames of something that moves along X at 6 m/s.
struct Smoothness {
    void Add(float X) {
        if (const std::optional<float> Before = std::exchange(Last, X)) {
            const double Share = (X - *Before) / (6 * FrameLength.count());
            ++Steps;
            Backwards += Share < 0;
            Even += std::abs(Share - 1) <= 0.2;
        }
    }

    std::optional<float> Last;
    int Steps = 0;
    int Backwards = 0;
    int Even = 0;
};

Seconds ClockError(const TestMatch& Match, const TestClient& Client) {
    return std::chrono::abs(GetGameState(*Client.GetWorld())->GetServerWorldTime() - Match.Server().GetTime());
}

Seconds RenderDelay(const TestMatch& Match, const TestClient& Client) {
    return Match.Server().GetTime() - GetRenderTime(*Client.GetWorld()).time_since_epoch();
}

/// A drone at 6 m/s, and a client that has watched it for a while.
struct Airfield {
    explicit Airfield(const TestOptions& Options = {.Latency = 50ms}) : Match{MakeGame(), "", Options} {
        Flyer->Velocity = {6, 0, 0};
        Match.RunFor(2s);
    }
    const Drone& Seen() const { return *Red.Client.Replica(Flyer); }

    TestMatch Match;
    Player<> Red{Match};
    Drone* Flyer = Match.Server().SpawnActor<Drone>();
};

} // namespace

TEST_CASE("another player's pawn at constant speed is drawn evenly at 144 Hz") {
    Smoothness Judge;
    for (std::uint64_t Seed = 1; Seed <= Seeds; ++Seed) {
        TestMatch Match{MakeGame(), "", BadLink(Seed)};
        const Player Red{Match};
        const Player Blue{Match};
        Red.Own->Movement->Move({1, 0});
        Match.RunFor(1s);
        const Runner& Seen = *Blue.Client.Replica(Red.OnServer);
        Judge.Last.reset();
        Watch(Match, 15s, [&](Seconds AfterTick) { Judge.Add(DrawnX(Seen, AfterTick)); });
    }
    CHECK(Judge.Steps > 40'000);
    CHECK(Judge.Backwards == 0);
    CHECK(Judge.Even >= 0.99 * Judge.Steps);
}

TEST_CASE("a client that ticks at 144 Hz draws its own pawn and others evenly") {
    Airfield Test{BadLink(1)};
    Test.Red.Own->Movement->Move({1, 0});
    Test.Match.RunFor(1s);
    Test.Red.Client.Stall();
    Smoothness Own;
    Smoothness Other;
    Watch(Test.Match, 10s, [&](Seconds) {
        Test.Red.Client.GetGameInstance().Tick(FrameLength);
        Own.Add(DrawnX(*Test.Red.Own));
        Other.Add(DrawnX(Test.Seen()));
    });
    CHECK(Own.Even == Own.Steps);
    CHECK(Other.Even >= 0.99 * Other.Steps);
    CHECK(Test.Red.Own->Movement->GetCorrectionCount() == 0);
}

TEST_CASE("shots at a strafing target hit as it is drawn, and most would miss without compensation") {
    int Shots = 0;
    int Hits = 0;
    int UncompensatedHits = 0;
    for (std::uint64_t Seed = 1; Seed <= Seeds; ++Seed) {
        TestMatch Match{MakeGame(), "", BadLink(Seed)};
        const Player Shooter{Match};
        const Player Target{Match};
        Match.RunFor(1s);
        const Runner& Seen = *Shooter.Client.Replica(Target.OnServer);
        Random Dice{Seed};
        Watch(Match, 8s, [&](Seconds AfterTick) {
            Target.Own->Movement->Move({std::fmod(Match.GetTime().count(), 2) < 1 ? 1 : -1, 0});
            if (!Dice.Chance(0.1)) return;
            const RenderTime When = GetRenderTime(*Seen.GetWorld()) + AfterTick;
            Shooter.Own->Shoot(Shooter.Client.Replica(Target.OnServer), GetRenderTransform(Seen, When).Location, When);
        });
        Match.RunFor(1s);
        Shots += Shooter.OnServer->Shots;
        Hits += Shooter.OnServer->Hits;
        UncompensatedHits += Shooter.OnServer->UncompensatedHits;
    }
    CHECK(Shots > 2000);
    CHECK(Hits >= 0.99 * Shots);
    CHECK(UncompensatedHits < Shots / 4);
}

TEST_CASE("the shared clock is within 10 ms after 5 s") {
    // Nothing moves in the first game, so hardly a frame is sent.
    const Game Played = GENERATE(Game{"Empty"}, MakeGame());
    for (std::uint64_t Seed = 1; Seed <= Seeds; ++Seed) {
        TestMatch Match{Played, "", BadLink(Seed)};
        Match.RunFor(3s);
        if (auto* Mover = Played.GetName() == "Empty" ? nullptr : Match.Server().SpawnActor<Drone>()) {
            Mover->Velocity = {1, 0, 0};
        }
        const TestClient& Red = Match.Join();
        Match.RunFor(5s);
        REQUIRE(Red.IsPlaying());
        Seconds Worst{0};
        for (int Tick = 0; Tick < 5 * 30; ++Tick, Match.Step()) Worst = std::max(Worst, ClockError(Match, Red));
        CHECK(Worst <= 10ms);
    }
}

TEST_CASE("the clocks recover when the server's jumps") {
    Airfield Test{BadLink(1)};
    Test.Match.RunFor(4s);
    const Seconds Usual = RenderDelay(Test.Match, Test.Red.Client);
    Test.Match.GetGameInstance().Tick(GENERATE(Seconds{0.2}, Seconds{5}));
    Test.Match.RunFor(10s);
    CHECK(ClockError(Test.Match, Test.Red.Client) <= 10ms);
    CHECK(std::chrono::abs(RenderDelay(Test.Match, Test.Red.Client) - Usual) < 40ms);
}

TEST_CASE("the render delay follows the jitter, and the render time never runs backwards") {
    Airfield Test{{.Latency = 100ms}};
    const auto DelayAt = [&Test](Seconds Jitter) {
        Test.Match.SetLink({.Latency = 100ms, .Jitter = Jitter});
        for (int Tick = 0; Tick < 15 * 30; ++Tick) {
            const RenderTime Before = GetRenderTime(*Test.Red.Client.GetWorld());
            Test.Match.Step();
            if (GetRenderTime(*Test.Red.Client.GetWorld()) <= Before) FAIL("the render time stood still or went back");
        }
        return RenderDelay(Test.Match, Test.Red.Client).count();
    };
    const double Least = Seconds{100ms + TickLength}.count();
    CHECK(DelayAt(0ms) == Catch::Approx(Least).margin(0.005));
    CHECK(DelayAt(80ms) > Least + 0.05);
    CHECK(DelayAt(0ms) == Catch::Approx(Least).margin(0.005));

    // The pauses between a quiet server's frames are no jitter.
    Test.Flyer->Velocity = {};
    CHECK(DelayAt(0ms) == Catch::Approx(Least).margin(0.005));
}

TEST_CASE("extrapolation is bounded, and leaves the replicated value alone") {
    Airfield Test;
    Test.Match.SetLink({.Loss = 1});
    Test.Match.RunFor(2s);
    const float LastKnown = Test.Seen().GetActorLocation().x;
    CHECK(LastKnown == Catch::Approx(12));
    CHECK(DrawnX(Test.Seen()) == Catch::Approx(LastKnown + 0.6).margin(0.03));
}

TEST_CASE("an actor stops where it stopped, and starts off when it started") {
    Airfield Test{{.Latency = GENERATE(0ms, 50ms)}};
    Test.Flyer->Velocity = {};
    const float Stop = Test.Flyer->GetActorLocation().x;
    float Farthest = 0;
    Watch(Test.Match, 2500ms,
          [&](Seconds AfterTick) { Farthest = std::max(Farthest, DrawnX(Test.Seen(), AfterTick)); });
    CHECK(Farthest == Catch::Approx(Stop).margin(0.005));

    Test.Flyer->Velocity = {6, 0, 0};
    const RenderTime Start{Test.Match.Server().GetTime()};
    Test.Match.RunFor(300ms);
    CHECK(GetRenderTransform(Test.Seen(), Start - 10ms).Location.x == Catch::Approx(Stop).margin(0.005));
    CHECK(GetRenderTransform(Test.Seen(), Start + 20ms).Location.x == Catch::Approx(Stop + 0.12).margin(0.01));
}

TEST_CASE("an actor that is sent five times a second is drawn evenly, and rewound as drawn") {
    Airfield Test;
    Test.Flyer->SetNetUpdateFrequency(5);
    Test.Flyer->Interpolation->ExtraDelay = Test.Seen().Interpolation->ExtraDelay = 200ms;
    Test.Match.RunFor(1s);
    Smoothness Judge;
    Watch(Test.Match, 3s, [&](Seconds AfterTick) { Judge.Add(DrawnX(Test.Seen(), AfterTick)); });
    CHECK(Judge.Even == Judge.Steps);
    const Transform Rewound = GetRewoundTransform(*Test.Flyer, GetRenderTime(*Test.Red.Client.GetWorld()));
    CHECK(Rewound.Location.x == Catch::Approx(DrawnX(Test.Seen())).margin(0.01));
}

TEST_CASE("a teleport snaps, and so does a long move") {
    Airfield Test{BadLink(2)};
    const float Distance = GENERATE(1.0F, 20.0F);
    const glm::vec3 There = Test.Flyer->GetActorLocation() + glm::vec3{0, Distance, 0};
    if (Distance == 1) {
        Test.Flyer->Interpolation->Teleport({.Location = There});
    } else {
        Test.Flyer->SetActorLocation(There);
    }
    float Y = 0;
    Watch(Test.Match, 1s, [&](Seconds AfterTick) {
        Y = GetRenderTransform(Test.Seen(), GetRenderTime(*Test.Red.Client.GetWorld()) + AfterTick).Location.y;
        if (Y != 0 && Y != Distance) FAIL("drawn on the way, at " << Y);
    });
    CHECK(Y == Distance);
}

TEST_CASE("an attached actor is drawn and rewound with its parent") {
    Airfield Test;
    auto* Cargo = Test.Match.Server().SpawnActor<Actor>({.Location = {1, 0, 0}});
    Cargo->SetIsReplicated(true);
    Cargo->AttachToActor(Test.Flyer);
    Test.Match.RunFor(1s);
    CHECK(DrawnX(*Test.Red.Client.Replica(Cargo)) == Catch::Approx(DrawnX(Test.Seen()) + 1));
    const RenderTime When = GetRenderTime(*Test.Red.Client.GetWorld());
    CHECK(GetRewoundTransform(*Cargo, When).Location.x == Catch::Approx(DrawnX(Test.Seen()) + 1).margin(0.01));
}

TEST_CASE("an actor that is attached to one without a history keeps its own") {
    Airfield Test;
    auto* Tower = Test.Match.Server().SpawnActor<Actor>();
    Tower->SetIsReplicated(true);
    Test.Flyer->AttachToActor(Tower);
    Test.Flyer->Velocity = {6, 0, 0};
    Test.Match.RunFor(2s);
    const RenderTime Earlier{Test.Match.Server().GetTime() - 500ms};
    CHECK(GetRewoundTransform(*Test.Flyer, Earlier).Location.x == Catch::Approx(Test.Flyer->GetActorLocation().x - 3));
    CHECK(DrawnX(Test.Seen()) < Test.Seen().GetActorLocation().x);
}

TEST_CASE("a rewind is bounded by the MaxRewind setting, and never reaches the future") {
    Game Played = MakeGame();
    const Seconds Bound = GENERATE(Seconds{1}, Seconds{0.2}, Seconds{2});
    if (Bound != 1s) Played.Settings.MaxRewind = Bound;
    TestMatch Match{Played};
    auto* Flyer = Match.Server().SpawnActor<Drone>();
    Flyer->Velocity = {6, 0, 0};
    Match.RunFor(5s);
    const RenderTime Now{Match.Server().GetTime()};
    CHECK(GetRewoundTransform(*Flyer, Now - 150ms).Location.x == Catch::Approx(30 - 0.9));
    CHECK(GetRewoundTransform(*Flyer, Now - 4s).Location.x == Catch::Approx(30 - (6 * Bound.count())));
    CHECK(GetRewoundTransform(*Flyer, RenderTime::max()).Location.x == Catch::Approx(30));
}

TEST_CASE("a running client's link can be changed, and its statistics show it") {
    TestMatch Match{MakeGame(), "", {.RealSockets = true}};
    Match.Server().SpawnActor<Drone>()->Velocity = {1, 0, 0};
    const GameInstancePtr Client = MakeGame().CreateInstance().value();
    REQUIRE(Client->Connect(Match.GetAddress()));
    const Subscription Ticking = Match.OnServerTick.Add([&Client] { Client->Tick(TickLength); });
    REQUIRE(Match.RunUntil([&Client] { return Client->GetConnectionStats().Frames > 30; }));
    CHECK(Client->GetConnectionStats().FrameBytes > 30 * 5);

    Client->SetLink({.Latency = 300ms});
    CHECK(Client->GetLink().Latency == 300ms);
    CHECK(Match.RunUntil([&Client] { return Client->GetConnectionStats().RoundTrip > 550ms; }));
}
