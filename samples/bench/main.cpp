// Measures what a server costs, over real sockets, beside what those sockets cost alone.

#include "measure.h"

#include <algorithm>
#include <cstdio>

using namespace bench;

namespace {

struct Options {
    std::vector<Workload> Chosen;
    bool Json = false;
    bool Small = false;
    bool Encrypted = false;
};

std::optional<Options> Parse(std::span<char*> Arguments) {
    Options Given;
    for (const std::string_view Each : Arguments) {
        if (const auto Found = std::ranges::find(GetWorkloads(), Each, &Workload::Name);
            Found != GetWorkloads().end()) {
            Given.Chosen.push_back(*Found);
        } else if (Each == "--json") {
            Given.Json = true;
        } else if (Each == "--small") {
            Given.Small = true;
        } else if (Each == "--encrypted") {
            Given.Encrypted = true;
        } else {
            if (Each != "--help") fmt::print(stderr, "bench: there is no workload or option \"{}\"\n", Each);
            return std::nullopt;
        }
    }
    if (Given.Chosen.empty()) Given.Chosen.assign(GetWorkloads().begin(), GetWorkloads().end());
    return Given;
}

void Report(const Workload& Size, bool AsJson) {
    const Cost Own = MeasureTroupe(Size);
    const Timing Floor = MeasureFloor(Size);
    const std::size_t Ticks = Own.Server.ByTick.size();
    const double Cpu = Own.Server.GetMeanMs() * (Size.MeasuresJoin ? static_cast<double>(Ticks) : 1);
    const double Slow = Own.Server.GetPercentileMs(99);
    if (AsJson) {
        fmt::print(R"({{"workload": "{}", "cpu_ms": {:.3f}, "cpu_p99_ms": {:.3f}, "floor_ms": {:.3f}, )"
                   R"("floor_p99_ms": {:.3f}, "bytes": {:.1f}, "peak_mb": {:.1f}, "ticks": {}, "client_ms": {:.3f}, )"
                   R"("worst_join_tick_ms": {:.1f}, "least_allocations": {}, "encrypted": {}, "verified": true}})"
                   "\n",
                   Size.Name, Cpu, Slow, Floor.GetMeanMs(), Floor.GetPercentileMs(99), Own.Bytes, Own.PeakMegabytes,
                   Ticks, Own.ClientMs, Own.WorstJoinTickMs, Own.LeastAllocations, Size.Encrypted);
    } else if (Size.MeasuresJoin) {
        fmt::print("{:<8}{:.1f} ms and {:.0f} bytes in all, over {} ticks; {:.1f} MB\n", Size.Name, Cpu, Own.Bytes,
                   Ticks, Own.PeakMegabytes);
    } else {
        fmt::print("{:<8}{:.2f} ms a tick ({:.2f} x the floor of {:.2f} ms; 99th percentile {:.2f} ms); {:.1f} bytes; "
                   "{:.1f} MB\n",
                   Size.Name, Cpu, Cpu / Floor.GetMeanMs(), Floor.GetMeanMs(), Slow, Own.Bytes, Own.PeakMegabytes);
    }
    std::fflush(stdout);
}

} // namespace

int main(int Argc, char** Argv) try {
    const std::optional<Options> Given = Parse(std::span{Argv, static_cast<std::size_t>(Argc)}.subspan(1));
    if (!Given) {
        std::fputs("usage: bench [crowd|royale|idle|churn|join|wan|mass|vast]... [--json] [--encrypted] [--small]\n",
                   stderr);
        return 2;
    }
    AllowManySockets();
    for (const Workload& Each : Given->Chosen) {
        Workload Size = Given->Small ? Each.Shrunk() : Each;
        Size.Encrypted = Given->Encrypted;
        // Each has a process of its own, so that its peak memory is its own.
        const Worker Alone{[&](std::uint64_t Asked) {
            Report(Size, Given->Json);
            return Asked;
        }};
        Alone.Ask(0);
    }
    return 0;
} catch (const std::exception& Failure) {
    std::fprintf(stderr, "bench: %s\n", Failure.what());
    return 1;
}
