#include "measure.h"

#include "workload.h"

#include <algorithm>
#include <deque>
#include <thread>

using namespace troupe;

namespace crowd {

namespace {

struct Client {
    Client(const Game& Played, std::uint16_t ServerPort)
        : Path{ServerPort}, Instance{Require(Played.CreateInstance({.Log = Logger::ToConsole(LogLevel::Warning)}))} {
        Require(Instance->Connect(fmt::format("127.0.0.1:{}", Path.GetPort())));
    }

    Relay Path;
    GameInstancePtr Instance;
};

/// All clients, in the second process.
class Audience {
public:
    explicit Audience(const Plan& InSize) : Size{InSize} {}

    std::uint64_t Answer(std::uint64_t Asked) {
        if (Clients.empty()) return Connect(static_cast<std::uint16_t>(Asked));
        // Both the wait for the first view and the final check compare with a replay of the workload.
        if (Asked == CountCorrect) {
            for (int Index = 0; Index < Size.Ticks; ++Index) Replay.Advance();
        }
        std::uint64_t Sum = 0;
        for (Client& Each : Clients) Sum += AnswerFor(Each, Asked);
        return Sum;
    }

private:
    std::uint64_t Connect(std::uint16_t Port) {
        const Game Played = MakeGame(Size.Clients);
        for (int Index = 0; Index < Size.Clients; ++Index) Clients.emplace_back(Played, Port);
        return Clients.size();
    }

    std::uint64_t AnswerFor(Client& One, std::uint64_t Asked) const {
        if (Asked == CountBytes) return One.Path.GetBytesFromServer();
        if (Asked != Tick) return One.Instance->GetWorld() && Replay.Matches(*One.Instance->GetWorld()) ? 1 : 0;
        One.Path.Pump();
        One.Instance->Tick(TickLength);
        One.Path.Pump();
        return 0;
    }

    Plan Size;
    std::deque<Client> Clients;
    Workload Replay;
};

} // namespace

void WarmUp(const Plan& Size, const Worker& Clients, const std::function<void()>& ServerTick) {
    for (int Second = 0; Second < 60; ++Second) {
        // The second after all are ready lets the last acknowledgements in.
        const bool Ready = std::cmp_equal(Clients.Ask(CountReady), Size.Clients);
        TimeTicks({Size.Clients, TickRate}, Clients, [] {}, ServerTick);
        if (Ready) return;
    }
    throw std::runtime_error{"not all clients were ready after a minute"};
}

std::vector<Seconds> TimeTicks(const Plan& Size, const Worker& Clients, const std::function<void()>& Prepare,
                               const std::function<void()>& ServerTick) {
    std::vector<Seconds> CpuByTick;
    for (int Index = 0; Index < Size.Ticks; ++Index) {
        const auto Next = std::chrono::steady_clock::now() + TickLength;
        Prepare();
        const Seconds Start = GetCpuTime();
        ServerTick();
        CpuByTick.push_back(GetCpuTime() - Start);
        Clients.Ask(Tick);
        std::this_thread::sleep_until(Next);
    }
    return CpuByTick;
}

Cost MeasureTroupe(const Plan& Size) {
    Audience Remote{Size};
    const Worker Clients{[&Remote](std::uint64_t Asked) { return Remote.Answer(Asked); }};

    const GameInstancePtr Server =
        Require(MakeGame(Size.Clients).CreateInstance({.Log = Logger::ToConsole(LogLevel::Warning), .Port = 0}));
    Require(Server->Host("", NetMode::DedicatedServer));
    Workload Crowd;
    Crowd.Spawn(*Server->GetWorld());
    Clients.Ask(Server->GetListenPort());
    WarmUp(Size, Clients, [&] { Server->Tick(TickLength); });

    const std::uint64_t BytesBefore = Clients.Ask(CountBytes);
    const auto ServerTick = [&] {
        Crowd.Write();
        Server->Tick(TickLength);
    };
    Cost Measured{TimeTicks(Size, Clients, [&] { Crowd.Advance(); }, ServerTick)};
    Measured.Bytes = Clients.Ask(CountBytes) - BytesBefore;

    const std::uint64_t Correct = Clients.Ask(CountCorrect);
    if (std::cmp_not_equal(Correct, Size.Clients)) {
        throw std::runtime_error{fmt::format("only {} of {} clients hold the last tick", Correct, Size.Clients)};
    }
    return Measured;
}

} // namespace crowd
