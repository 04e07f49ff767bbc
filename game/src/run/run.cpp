#include <troupe/game/run.h>

#include "base/files.h"
#include "base/text.h"
#include "instance/instance_access.h"
#include "run/command_line.h"
#include "run/state_dump.h"
#include "run/stop_signals.h"
#include "run/tick_schedule.h"

#include <cctype>
#include <cstdio>
#include <filesystem>
#include <random>
#include <thread>

namespace troupe {
namespace detail {
namespace {

constexpr Seconds DumpInterval{0.25};
constexpr Seconds LongestGoodbye{2};
constexpr int GoodbyeTickRate = 60;

Seconds ReadClock() { return std::chrono::steady_clock::now().time_since_epoch(); }

/// For what scripts rely on, and so no log level hides.
void Print(std::FILE* Stream, std::string_view Text) {
    std::fwrite(Text.data(), 1, Text.size(), Stream);
    std::fflush(Stream);
}

std::string Lowered(std::string Text) {
    for (char& Each : Text) Each = static_cast<char>(std::tolower(static_cast<unsigned char>(Each)));
    return Text;
}

Result<GameInstancePtr> CreateInstance(Game Played, const CommandLine& Given) {
    if (Given.AssetsFolder) Played.SetAssetsFolder(*Given.AssetsFolder);
    Result<GameSettings> Settings = Played.ReadSettings();
    if (!Settings) return Fail(Settings.error());
    Settings->TickRate = Given.TickRate.value_or(Settings->TickRate);
    if (Settings->BanFile.empty()) Settings->BanFile = Lowered(Played.GetName()) + ".bans.toml";

    InstanceOptions Options;
    Options.Log = Logger::ToConsole(Given.Level);
    Options.Seed = std::random_device{}();
    Options.BindAddress = Given.BindAddress.value_or(Options.BindAddress);
    Options.Port = Given.Port.value_or(Options.Port);
    Options.Link = Given.Link;
    Options.Settings = std::move(*Settings);
    return Played.CreateInstance(std::move(Options));
}

/// Drives one instance in real time, from its start to its goodbye.
class MainLoop {
public:
    MainLoop(GameInstance& InInstance, const CommandLine& InGiven) : Instance{InInstance}, Given{InGiven} {}

    Result<> Play() {
        // The first dump finds a bad path early, and replaces what an earlier run left.
        if (Result<> Written = WriteDump(); !Written) return Written;
        const Subscription LastDump = InstanceAccess::BeforeWorldEnds(Instance).Add([this] { KeepDumpCurrent(); });
        const Subscription Failures =
            Instance.OnNetworkFailure.Add([this](NetworkFailure Code, const std::string& Text) {
                if (Code == NetworkFailure::ServerClosed) return Instance.Log().Info("{}", Text);
                Outcome = Fail(Text);
            });

        if (Result<> Started = Start(); !Started) return Started;
        TickUntilStopped();
        SayGoodbye();
        return Outcome;
    }

private:
    Result<> Start() {
        const bool NeedsMap = Given.Mode != NetMode::Client && Url{Given.Where}.Target.empty();
        const std::string Where = NeedsMap ? Instance.GetSettings().DefaultMap + Given.Where : Given.Where;
        Result<> Started = Instance.StartGameInstance(Where, Given.Mode);
        if (!Started || Instance.GetListenPort() == 0) return Started;

        const std::string Address = Given.BindAddress.value_or(InstanceOptions{}.BindAddress);
        Print(stdout, fmt::format("listening on {}:{}\n", Address, Instance.GetListenPort()));
        if (!Given.BindAddress) Instance.Log().Info("only this machine can join; --bind 0.0.0.0 opens it to others");
        return {};
    }

    void TickUntilStopped() {
        const Seconds End = Given.Duration ? ReadClock() + *Given.Duration : Seconds::max();
        TickSchedule Schedule{Instance.GetSettings().TickRate, ReadClock()};
        // A game may answer a failure by connecting again, so only an instance with nothing left to do has ended.
        while (Instance.GetConnectionState() != ConnectionState::Disconnected ||
               InstanceAccess::HasPendingRequest(Instance)) {
            Outcome = {};
            std::this_thread::sleep_for(std::min(Schedule.GetDue(), End) - ReadClock());
            if (StopSignals::HaveArrived()) return;
            if (ReadClock() >= End) return OnTimeUp();
            Instance.Tick(Schedule.Start(ReadClock()));
            if (Instance.GetWorld() && ReadClock() >= NextDump) KeepDumpCurrent();
        }
    }

    void OnTimeUp() {
        if (Instance.GetConnectionState() != ConnectionState::Connecting) return;
        Outcome = Fail(
            fmt::format("--for ran out with no login at {}: check that a server runs there", Url{Given.Where}.Target));
    }

    void SayGoodbye() {
        Instance.Disconnect();
        const Seconds End = ReadClock() + LongestGoodbye;
        TickSchedule Schedule{GoodbyeTickRate, ReadClock()};
        while (InstanceAccess::IsLingering(Instance) && ReadClock() < End) {
            std::this_thread::sleep_for(Schedule.GetDue() - ReadClock());
            Instance.Tick(Schedule.Start(ReadClock()));
        }
    }

    Result<> WriteDump() const {
        if (!Given.DumpFile) return {};
        const Result<> Written = WriteFileAtomically(*Given.DumpFile, DumpState(Instance), Durability::Cached);
        return Written ? Written : Fail("--dump-state: " + Written.error());
    }

    /// A full disk is no reason to end a match, nor to repeat a warning four times a second.
    void KeepDumpCurrent() {
        const Result<> Written = WriteDump();
        if (!Written && !DumpIsFailing) Instance.Log().Warning("{}", Written.error());
        DumpIsFailing = !Written;
        NextDump = ReadClock() + DumpInterval;
    }

    GameInstance& Instance;
    const CommandLine& Given;
    Result<> Outcome;
    Seconds NextDump{0};
    bool DumpIsFailing = false;
};

Result<> Play(const Game& Definition, const CommandLine& Given) {
    const StopSignals Signals;
    const Result<GameInstancePtr> Instance = CreateInstance(Definition, Given);
    if (!Instance) return Fail(Instance.error());
    return MainLoop{**Instance, Given}.Play();
}

} // namespace
} // namespace detail

int Run(const Game& Definition, int Argc, char** Argv) {
    const std::string Program = Argc > 0 ? std::filesystem::path{Argv[0]}.filename().string() : Definition.GetName();
    const auto Report = [&Program](const std::string& Cause, int ExitCode) {
        detail::Print(stderr, detail::EscapeControls(Program + ": " + Cause) + "\n");
        return ExitCode;
    };

    const Result<detail::CommandLine> Given = detail::ParseCommandLine(Definition, Program, Argc, Argv);
    if (!Given) return Report(Given.error() + " (see --help)", 2);
    if (!Given->Reply.empty()) {
        detail::Print(stdout, Given->Reply);
        return 0;
    }
    const Result<> Played = detail::Play(Definition, *Given);
    return Played ? 0 : Report(Played.error(), 1);
}

} // namespace troupe
