// Measures what a crowd costs a server: all clients see 1,000 units, of which 250 move each tick, over real sockets.

#include "measure.h"
#include "workload.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <span>

using namespace crowd;

namespace {

bool ParseCount(std::string_view Text, int& Count) {
    const auto [End, Error] = std::from_chars(Text.data(), Text.data() + Text.size(), Count);
    return Error == std::errc{} && End == Text.data() + Text.size() && Count > 0;
}

void PrintCpu(std::string_view Label, std::vector<troupe::Seconds> ByTick) {
    std::ranges::sort(ByTick);
    const troupe::Seconds Mean = std::reduce(ByTick.begin(), ByTick.end()) / ByTick.size();
    const troupe::Seconds Slow = ByTick[((ByTick.size() * 99) - 1) / 100];
    fmt::print("{:<27}{:.2f} ms mean, {:.2f} ms 99th percentile\n", Label, Mean.count() * 1000, Slow.count() * 1000);
}

void Report(const Plan& Size) {
    const Cost Troupe = MeasureTroupe(Size);
    const double Megabytes = GetPeakMegabytes();
    const Cost Floor = MeasureFloor(Size);
    fmt::print("{} clients, {} units, {} ticks: every client holds the last tick\n", Size.Clients, Workload::UnitCount,
               Size.Ticks);
    PrintCpu("server CPU per tick", Troupe.CpuByTick);
    PrintCpu("bare ENet per tick", Floor.CpuByTick);
    fmt::print("{:<27}{:.0f}\n", "bytes per client per tick",
               static_cast<double>(Troupe.Bytes) / Size.Clients / Size.Ticks);
    fmt::print("{:<27}{:.0f} MB\n", "peak server memory", Megabytes);
}

} // namespace

int main(int Argc, char** Argv) try {
    const std::span Arguments{Argv, static_cast<std::size_t>(Argc)};
    Plan Size;
    if (Argc > 3 || (Argc > 1 && !ParseCount(Arguments[1], Size.Clients)) ||
        (Argc > 2 && !ParseCount(Arguments[2], Size.Ticks))) {
        fmt::print(stderr, "usage: crowd [CLIENTS [TICKS]], by default {} and {}\n", Plan{}.Clients, Plan{}.Ticks);
        return 2;
    }
    Report(Size);
    return 0;
} catch (const std::exception& Failure) {
    std::fprintf(stderr, "crowd: %s\n", Failure.what());
    return 1;
}
