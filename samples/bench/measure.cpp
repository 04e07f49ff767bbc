#include "measure.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <thread>

using namespace troupe;

namespace bench {

namespace {

/// What the server's process asks of the clients' after it has told them its port.
enum Question : std::uint8_t { Tick, Advance, CountCorrect, CountBytes, CountMicroseconds };

struct Client {
    Client(const Game& Played, const Workload& Size, std::uint16_t ServerPort, std::size_t Index)
        : Path{ServerPort, Size.IsFarAway ? Relay::Hardship{2, 1, 0.02} : Relay::Hardship{}, Index},
          Instance{Require(Played.CreateInstance({.Log = Logger::ToConsole(LogLevel::Warning)}))} {
        Require(Instance->Connect(fmt::format("127.0.0.1:{}?Name={}", Path.GetPort(), Index)));
    }

    Relay Path;
    GameInstancePtr Instance;
    bool KnownCorrect = false;
};

/// All clients, in the second process.
class Audience {
public:
    explicit Audience(const Workload& InSize) : Size{InSize} {}

    std::uint64_t Answer(std::uint64_t Asked) {
        if (Clients.empty()) return Connect(static_cast<std::uint16_t>(Asked));
        if (Asked == CountMicroseconds) return static_cast<std::uint64_t>(Used.count() * 1e6);
        if (Asked == Advance) Replay.front().Advance();
        std::uint64_t Sum = 0;
        for (std::size_t Index = 0; Index < Clients.size(); ++Index) Sum += AnswerFor(Index, Asked);
        return Sum;
    }

private:
    std::uint64_t Connect(std::uint16_t Port) {
        Replay.emplace_back(Size);
        const Game Played = MakeGame(Size);
        for (std::size_t Index = 0; Index < Size.Clients; ++Index) Clients.emplace_back(Played, Size, Port, Index);
        return Clients.size();
    }

    std::uint64_t AnswerFor(std::size_t Index, std::uint64_t Asked) {
        Client& One = Clients[Index];
        if (Asked == Advance) One.KnownCorrect = false;
        if (Asked == Tick) Step(One);
        if (Asked == CountCorrect && !One.KnownCorrect) {
            One.KnownCorrect = One.Instance->GetWorld() && Replay.front().Matches(*One.Instance->GetWorld(), Index);
        }
        return Asked == CountBytes ? One.Path.GetBytesFromServer() : std::uint64_t{One.KnownCorrect};
    }

    void Step(Client& One) {
        One.Path.Pump();
        const Seconds Start = GetCpuTime();
        One.Instance->Tick(TickLength);
        Used += GetCpuTime() - Start;
        One.Path.Pump();
        One.Path.EndTick();
    }

    Workload Size;
    std::deque<Client> Clients;
    std::vector<Simulation> Replay; ///< Made only in the second process.
    Seconds Used{0};
};

/// A server with its units, and its clients in a second process.
class Run {
public:
    explicit Run(const Workload& InSize)
        : Size{InSize}, Remote{Size}, Clients{[this](std::uint64_t Asked) { return Remote.Answer(Asked); }},
          Server{Require(MakeGame(Size).CreateInstance({.Log = Logger::ToConsole(LogLevel::Warning), .Port = 0}))},
          Units{Size} {
        Require(Server->Host("", NetMode::DedicatedServer));
        Units.Spawn(*Server->GetWorld());
        Server->Tick(TickLength);
        Clients.Ask(Server->GetListenPort());
    }

    Cost Measure() {
        Cost Measured;
        const Timing Joining = StandUntilCorrect(60 * TickRate, "their first view");
        Measured.WorstJoinTickMs = Joining.GetPercentileMs(100);
        if (Size.MeasuresJoin) {
            Measured.Server = Joining;
            Measured.Bytes = static_cast<double>(Clients.Ask(CountBytes));
        } else {
            Timing Settling;
            Stand(Settling, TickRate / 2);
            Play(Measured);
            // Only a link that delays and loses may need more than the last frame.
            StandUntilCorrect(Size.IsFarAway ? TickRate : 0, "the last tick");
        }
        Measured.PeakMegabytes = GetPeakMegabytes();
        return Measured;
    }

private:
    void Stand(Timing& Into, int Ticks) {
        TimeTicks(Into, Ticks, [] {}, [this] { Server->Tick(TickLength); }, [this] { Clients.Ask(Tick); });
    }

    Timing StandUntilCorrect(int MostTicks, std::string_view What) {
        Timing Waited;
        while (Clients.Ask(CountCorrect) != Size.Clients) {
            if (std::cmp_greater_equal(Waited.ByTick.size(), MostTicks)) {
                throw std::runtime_error{
                    fmt::format("only {} of {} clients hold {}", Clients.Ask(CountCorrect), Size.Clients, What)};
            }
            Stand(Waited, Size.MeasuresJoin ? 1 : 5);
        }
        return Waited;
    }

    void Play(Cost& Measured) {
        Measured.LeastAllocations = UINT64_MAX;
        const std::uint64_t Bytes = Clients.Ask(CountBytes);
        const std::uint64_t Microseconds = Clients.Ask(CountMicroseconds);
        const auto Prepare = [this] {
            Units.Advance();
            Clients.Ask(Advance);
        };
        const auto ServerTick = [&] {
            const std::uint64_t Before = CountAllocations();
            Units.Write(*Server->GetWorld());
            Server->Tick(TickLength);
            Measured.LeastAllocations = std::min(Measured.LeastAllocations, CountAllocations() - Before);
        };
        TimeTicks(Measured.Server, Size.Ticks, Prepare, ServerTick, [this] { Clients.Ask(Tick); });
        const double Turns = static_cast<double>(Size.Clients) * Size.Ticks;
        Measured.Bytes = static_cast<double>(Clients.Ask(CountBytes) - Bytes) / Turns;
        Measured.ClientMs = static_cast<double>(Clients.Ask(CountMicroseconds) - Microseconds) / 1000 / Turns;
    }

    Workload Size;
    Audience Remote;
    Worker Clients;
    GameInstancePtr Server;
    Simulation Units;
};

} // namespace

double Timing::GetMeanMs() const {
    return std::reduce(ByTick.begin(), ByTick.end()).count() * 1000 / static_cast<double>(ByTick.size());
}

double Timing::GetPercentileMs(std::size_t Percent) const {
    std::vector<Seconds> Sorted = ByTick;
    std::ranges::sort(Sorted);
    return Sorted.at(((Sorted.size() * Percent) - 1) / 100).count() * 1000;
}

void TimeTicks(Timing& Into, int Ticks, const std::function<void()>& Prepare, const std::function<void()>& ServerTick,
               const std::function<void()>& ClientsTick) {
    for (int Index = 0; Index < Ticks; ++Index) {
        const auto Next = std::chrono::steady_clock::now() + TickLength;
        Prepare();
        const Seconds Start = GetCpuTime();
        ServerTick();
        Into.ByTick.push_back(GetCpuTime() - Start);
        ClientsTick();
        std::this_thread::sleep_until(Next);
    }
}

Cost MeasureTroupe(const Workload& Size) { return Run{Size}.Measure(); }

} // namespace bench
