#include "soak/gameplay.h"

#include <array>
#include <cmath>

namespace troupe::soak {
namespace {

using namespace std::chrono_literals;

constexpr int TickRate = 30;
constexpr int TicksOfPlay = 100;
constexpr std::array Names{"Red", "Green", "Blue"};

LinkConditions ChooseLink(Random& Dice) {
    if (Dice.Chance(0.1)) return {};
    const Seconds Latency = 150ms * Dice.Fraction();
    return {Latency, Latency * Dice.Fraction() / 2, 0.4 * std::min(1.0, Dice.Fraction() * 1.3), 0.2 * Dice.Fraction(),
            0.2 * Dice.Fraction()};
}

/// A start from which a counter soon passes 2^16 or 2^32, or else 1.
std::uint64_t ChooseStart(Random& Dice) {
    if (Dice.Chance(0.6)) return 1;
    const std::uint64_t Wrap = std::uint64_t{1} << (Dice.Chance(0.5) ? 16U : 32U);
    return Wrap - 1 - Dice.Below(80);
}

/// Odd seeds have no budget and no large values, so nothing may lag. Even seeds have large values and update
/// frequencies, and most a budget.
bool IsLarge(std::uint64_t Seed) { return Seed % 2 == 0; }

TestOptions ChooseOptions(std::uint64_t Seed, Random& Dice, bool Trace) {
    TestOptions Options{.Seed = Seed, .TickRate = TickRate, .PrintLog = Trace};
    Options.Listen = Dice.Chance(0.25);
    if (IsLarge(Seed) && Dice.Chance(0.75)) Options.BytesPerSecond = std::size_t{3000} << Dice.Below(4);
    Options.FirstTick = ChooseStart(Dice);
    Options.FirstId = ObjectId{ChooseStart(Dice)};
    return Options;
}

/// Under a budget a first view is spread over ticks, and the record cannot know what came before the margin did.
Game ChooseMargin(Game Played, const TestOptions& Options) {
    Played.Settings.CullMargin = Options.BytesPerSecond == 0 && Options.Seed % 3 != 0 ? 3 : 0;
    return Played;
}

/// One random match: who joins and leaves, what the links do and when the map changes.
class Scenario {
public:
    Scenario(const Game& Played, std::uint64_t Seed, bool Trace)
        : Dice{Seed}, Shared{Seed, Trace}, Options{ChooseOptions(Seed, Dice, Trace)},
          Match{ChooseMargin(Played, Options), ChooseMap(), Options},
          Play{Match, Referees, Marks, Shared, Dice.Next(), IsLarge(Seed)} {
        Shared.Tick = Match.Server().GetServerTick();
        Shared.Trace("the budget is {}", Options.BytesPerSecond);
    }

    Outcome Run() {
        Join();
        if (Dice.Chance(0.7)) Join();
        for (int Tick = 0; Tick < TicksOfPlay && !Shared.HasFailed(); ++Tick) Step();
        if (!Shared.HasFailed()) Finish();
        return std::move(Shared.Found);
    }

private:
    struct Seat {
        LinkConditions Link;
        int StalledFor = 0;
    };

    const char* ChooseMap() { return Dice.Chance(0.5) ? "Yard" : "Cave"; }

    void Join() {
        TestClient& Client = Match.Join(fmt::format("?Name={}", Names.at(Referees.size())));
        Referees.emplace_back(Match, Client, Shared, Marks, IsLarge(Options.Seed));
        Seats.push_back({ChooseLink(Dice), 0});
        Client.SetLink(Seats.back().Link);
    }

    void Step() {
        Play.Play();
        if (Referees.size() < Names.size() && Dice.Chance(0.015)) Join();
        for (std::size_t Index = 0; Index < Referees.size(); ++Index) Disturb(Referees[Index], Seats[Index]);
        if (Dice.Chance(0.003)) Travel();

        for (Referee& Each : Referees) Each.BeforeNarrowing(); // The tick may log a player out.
        Match.Step();
        for (std::size_t Index = 0; Index < Referees.size(); ++Index) {
            Referees[Index].EndStep();
            Referees[Index].GetClient().SetLink(Seats[Index].Link);
        }
    }

    void Disturb(Referee& Watcher, Seat& Its) {
        TestClient& Client = Watcher.GetClient();
        if (Its.StalledFor > 0) {
            if (--Its.StalledFor == 0) Client.Resume();
        } else if (!Watcher.IsJoined()) {
            if (Dice.Chance(0.1)) Rejoin(Watcher);
        } else if (Dice.Chance(0.003)) {
            Shared.Trace("{} leaves", Client.GetName());
            Watcher.BeforeNarrowing();
            Watcher.SetJoined(false);
            Dice.Chance(0.5) ? Client.Leave() : Client.Drop();
        } else if (Dice.Chance(0.005)) {
            Shared.Trace("{} stalls", Client.GetName());
            Its.StalledFor = 1 + static_cast<int>(Dice.Below(25));
            Watcher.CancelRepair();
            Client.Stall();
        } else if (Dice.Chance(0.01)) {
            Its.Link = ChooseLink(Dice);
        } else if (Watcher.IsCaughtUp() && Dice.Chance(0.15)) {
            TimeRepair(Watcher, Its.Link.Latency);
        }
    }

    void Rejoin(Referee& Watcher) {
        Shared.Trace("{} rejoins", Watcher.GetClient().GetName());
        Watcher.SetJoined(true);
        Watcher.GetClient().Rejoin();
    }

    /// Lets one tick's frame through untouched. Whatever was lost before it, one way's latency must be enough.
    void TimeRepair(Referee& Watcher, Seconds Latency) {
        Player* Own = Watcher.FindPlayer();
        Own->Mark = Marks.Make(*Own, "Mark");
        Watcher.GetClient().SetLink({.Latency = Latency});
        Watcher.ExpectRepair(static_cast<std::uint64_t>(std::ceil(Latency.count() * TickRate)));
    }

    void Travel() {
        Shared.Trace("travel");
        for (Referee& Each : Referees) {
            Each.BeforeNarrowing();
            Each.CancelRepair();
        }
        const Result<> Started = Match.GetGameInstance().ServerTravel(ChooseMap());
        if (!Started) Shared.Fail("Server", Point::Convergence, Started.error());
    }

    void Finish() {
        Shared.Trace("writes stop");
        for (Referee& Each : Referees) {
            Each.GetClient().Resume();
            if (!Each.IsJoined()) Rejoin(Each);
        }
        const bool Settled = Match.Settle(120s);
        for (const std::string& Line : Match.Differences()) Shared.Fail("at the end", Point::Convergence, Line);
        if (!Settled) Shared.Fail("at the end", Point::Convergence, "the match did not settle");
        for (Referee& Each : Referees) Each.Finish();
        for (const std::string& Line : Match.Warnings()) Shared.Fail("in the log", Point::Convergence, Line);
    }

    Random Dice;
    Verdict Shared;
    Canaries Marks;
    TestOptions Options;
    TestMatch Match;
    std::deque<Referee> Referees;
    std::vector<Seat> Seats;
    Gameplay Play;
};

} // namespace

Outcome RunSeed(std::uint64_t Seed, bool Trace) {
    static const Game Played = MakeSoakGame();
    return Scenario{Played, Seed, Trace}.Run();
}

} // namespace troupe::soak
