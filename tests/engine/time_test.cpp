#include "engine/stage.h"

using namespace probes;

namespace {

struct Clockwork {
    Stage Test;
    TimerManager& Timers = Test.Home.GetTimerManager();
    Actor* Owner = Test.Home.SpawnActor<Actor>();
    TimerHandle Handle;

    Probe* Ticker(const std::string& Label, TickGroup Group = TickGroup::PrePhysics) {
        return Spawn(Test.Home, Label, [Group](Probe& New) {
            New.PrimaryActorTick.CanEverTick = true;
            New.PrimaryActorTick.Group = Group;
        });
    }
    static Part* TickingPart(Actor& Host) {
        return AddPart(Host, "Part", [](Part& New) { New.PrimaryComponentTick.CanEverTick = true; });
    }
    std::function<void()> Noting(std::string Line) {
        return [this, Line = std::move(Line)] { Test.Note(Line); };
    }
    /// The calls of the next ticks.
    Lines Run(int Count = 1) {
        Test.Take();
        Test.Step(Count);
        return Test.Take();
    }
};

} // namespace

TEST_CASE_METHOD(Clockwork, "a tick runs the groups in order, with timers before the last and notifies after it") {
    Probe* Last = Ticker("Last", TickGroup::PostUpdateWork);
    Last->Level = 1;
    Timers.Delay(*Owner, 0s, Noting("timer"));
    TickingPart(*Ticker("Post", TickGroup::PostPhysics));
    Spawn(Test.Home, "Default", [](Probe& New) { New.PrimaryActorTick.CanEverTick = true; });
    CHECK(Run() == Lines{"Default.Tick", "Part.Tick", "Post.Tick", "timer", "Last.Tick", "Last.OnRep(0 to 1)"});
    CHECK(Last->LastDelta == 100ms);
    CHECK(Test.Home.GetTime() == 100ms);
    CHECK(Test.Home.GetServerTick() == 1);
}

TEST_CASE_METHOD(Clockwork, "ticking needs CanEverTick, and can be switched") {
    Spawn(Test.Home, "Never")->PrimaryActorTick.SetEnabled(true);
    Part* Late = AddPart(*Owner, "Late", [](Part& New) {
        New.PrimaryComponentTick.CanEverTick = true;
        New.PrimaryComponentTick.StartWithTickEnabled = false;
    });
    CHECK(Run().empty());
    Late->PrimaryComponentTick.SetEnabled(true);
    Late->PrimaryComponentTick.SetEnabled(false);
    Late->PrimaryComponentTick.SetEnabled(true);
    CHECK(Run() == Lines{"Late.Tick"});
    Late->PrimaryComponentTick.SetEnabled(false);
    CHECK(Run().empty());
}

TEST_CASE_METHOD(Clockwork, "what a tick destroys does not tick, and what it spawns waits for the next") {
    Probe* First = Ticker("A");
    Probe* Second = Ticker("B");
    First->In["Tick"] = [&] {
        Second->Destroy();
        Ticker("C", TickGroup::PostPhysics);
    };
    Test.Step();
    CHECK(Test.Take("Tick") == Lines{"A.Tick"});
    CHECK(Run() == Lines{"A.Tick", "C.Tick"});
}

TEST_CASE_METHOD(Clockwork, "a prerequisite delays one function, into a later group if need be") {
    Probe* Follower = Ticker("Follower");
    TickingPart(*Follower);
    Probe* Near = Ticker("Near");
    Probe* Far = Ticker("Far", TickGroup::PostPhysics);
    CHECK(Follower->PrimaryActorTick.AddPrerequisite(Near->PrimaryActorTick));
    CHECK(Run() == Lines{"Near.Tick", "Follower.Tick", "Part.Tick", "Far.Tick"});
    CHECK(Near->PrimaryActorTick.AddPrerequisite(Far->PrimaryActorTick));
    CHECK(Run() == Lines{"Part.Tick", "Far.Tick", "Near.Tick", "Follower.Tick"});

    CHECK_FALSE(Far->PrimaryActorTick.AddPrerequisite(Follower->PrimaryActorTick));
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("cycle"));
    Far->Destroy();
    CHECK(Run() == Lines{"Near.Tick", "Follower.Tick", "Part.Tick"});
    Follower->PrimaryActorTick.RemovePrerequisite(Near->PrimaryActorTick);
    CHECK(Run() == Lines{"Follower.Tick", "Near.Tick", "Part.Tick"});
}

TEST_CASE_METHOD(Clockwork, "an interval is a least gap, and its ticks get the time that has passed") {
    Probe* Slow = Ticker("Slow");
    Slow->PrimaryActorTick.Interval = 250ms;
    CHECK(Run(9).size() == 3);
    CHECK(Slow->LastDelta.count() == Catch::Approx(0.3));
    Slow->PrimaryActorTick.Interval = 1s;
    CHECK(Run(9).empty());
    CHECK(Run().size() == 1);
}

TEST_CASE_METHOD(Clockwork, "a tick from within a tick, or by a negative time, is refused") {
    Ticker("A")->In["Tick"] = [&] { Test.Step(); };
    CHECK(Run() == Lines{"A.Tick"});
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("within a tick"));
    Test.Home.Tick(-1s);
    CHECK_THAT(Test.TakeProblem(), ContainsSubstring("zero or more"));
    CHECK(Test.Home.GetTime() == 100ms);
}

TEST_CASE_METHOD(Clockwork, "a timer fires once, on time, and its handle then reports minus one") {
    CHECK(Timers.GetTimerRemaining(Handle) == -1s);
    Timers.SetTimer(Handle, *Owner, 1s, Noting("fired"));
    CHECK(Run(9).empty());
    CHECK(Timers.IsTimerActive(Handle));
    CHECK(Run() == Lines{"fired"});
    CHECK(Run(20).empty());
    CHECK_FALSE(Timers.IsTimerActive(Handle));
    CHECK(Timers.GetTimerRemaining(Handle) == -1s);
}

TEST_CASE_METHOD(Clockwork, "reusing a handle replaces its timer, and a rate of zero or less clears it") {
    Timers.SetTimer(Handle, *Owner, 100ms, Noting("old"));
    Timers.SetTimer(Handle, *Owner, 200ms, Noting("new"), TimerMode::Loop);
    CHECK(Run(4) == Lines{"new", "new"});
    Timers.SetTimer(Handle, *Owner, GENERATE(0s, -1s), Noting("never"));
    CHECK(Run(4).empty());
}

TEST_CASE_METHOD(Clockwork, "pausing freezes the time that remains") {
    Timers.SetTimer(Handle, *Owner, 500ms, Noting("fired"));
    Test.Step(2);
    Timers.PauseTimer(Handle);
    CHECK(Run(10).empty());
    CHECK_FALSE(Timers.IsTimerActive(Handle));
    CHECK(Timers.GetTimerRemaining(Handle).count() == Catch::Approx(0.3));
    Timers.UnPauseTimer(Handle);
    CHECK(Run(2).empty());
    CHECK(Run() == Lines{"fired"});
}

TEST_CASE_METHOD(Clockwork, "a loop catches up after a long tick, in order with other timers") {
    Timers.SetTimer(Handle, *Owner, 300ms, Noting("loop"), TimerMode::Loop, 100ms);
    Timers.Delay(*Owner, 500ms, Noting("delay"));
    Test.Home.Tick(1s);
    CHECK(Test.Take() == Lines{"loop", "loop", "delay", "loop", "loop"});
}

TEST_CASE_METHOD(Clockwork, "timers and delays die with their object") {
    auto* Item = Owner->NewSubobject<Object>();
    Timers.SetTimer(Handle, *Item, 100ms, Noting("timer"), TimerMode::Loop);
    Timers.Delay(*Item, 100ms, Noting("delay"));
    Timers.Delay(*Owner, 100ms, Noting("other"));
    SECTION("destroyed") { Item->Destroy(); }
    SECTION("cleared") { Timers.ClearAllTimers(*Item); }
    CHECK_FALSE(Timers.IsTimerActive(Handle));
    CHECK(Run() == Lines{"other"});
}

TEST_CASE_METHOD(Clockwork, "a timer's callback may set and clear timers") {
    const std::function<void()> Again = [&] {
        Test.Note("again");
        Timers.Delay(*Owner, 0s, Again);
    };
    const auto Once = [&] {
        Timers.ClearTimer(Handle);
        Again();
    };
    Timers.SetTimer(Handle, *Owner, 10ms, Once, TimerMode::Loop);
    CHECK(Run(3) == Lines{"again", "again", "again"});
}

TEST_CASE("a delegate calls its listeners in order, for as long as their handles live") {
    Delegate<int> Event;
    std::vector<int> Heard;
    Subscription First = Event.Add([&](int Value) { Heard.push_back(Value); });
    {
        const Subscription Second = Event.Add([&](int Value) { Heard.push_back(-Value); });
        Event.Broadcast(1);
    }
    Event.Broadcast(2);
    First.Reset();
    Event.Broadcast(3);
    CHECK(Heard == std::vector{1, -1, 2});
}

TEST_CASE_METHOD(Clockwork, "during a broadcast, listeners may be unbound, destroyed or added") {
    auto Event = std::make_unique<Delegate<>>();
    auto* Removed = Owner->NewSubobject<Object>();
    auto* Doomed = Owner->NewSubobject<Object>();
    Subscription Own;
    Subscription Next;
    Own = Event->Add([&] {
        Own.Reset();
        Next.Reset();
        Doomed->Destroy();
        Event->Remove(Removed);
        Event->Add(Owner, [&] { Event.reset(); });
        Event->Add(Owner, Noting("added"));
    });
    Next = Event->Add(Noting("unbound"));
    Event->Add(Doomed, Noting("destroyed"));
    Event->Add(Removed, Noting("removed"));
    Event->Add(Owner, Noting("kept"));
    Event->Broadcast();
    CHECK(Test.Take() == Lines{"kept"});
    Event->Broadcast();
    CHECK(Test.Take() == Lines{"kept", "added"});
}
