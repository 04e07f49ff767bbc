#include "soak/soak.h"

#include <algorithm>
#include <mutex>
#include <thread>

namespace troupe::soak {

Coverage& Coverage::operator+=(const Coverage& Other) {
    Frames += Other.Frames;
    StrictFrames += Other.StrictFrames;
    LaggingFrames += Other.LaggingFrames;
    CallbackFrames += Other.CallbackFrames;
    Calls += Other.Calls;
    Canaries += Other.Canaries;
    Repairs += Other.Repairs;
    return *this;
}

Outcome RunSeries(const Series& Wanted) {
    const auto Start = std::chrono::steady_clock::now();
    std::mutex Guard;
    std::uint64_t Started = 0;
    Outcome Total;

    const auto Work = [&] {
        std::unique_lock Lock{Guard};
        while (Started < Wanted.Count && (!Wanted.Limit || std::chrono::steady_clock::now() - Start < *Wanted.Limit)) {
            const std::uint64_t Seed = Wanted.First + Started++;
            Lock.unlock();
            const Outcome One = RunSeed(Seed);
            Lock.lock();
            ++Total.Seeds;
            Total.Checked += One.Checked;
            for (const std::string& Line : One.Violations) {
                Total.Violations.push_back(Line);
                if (Wanted.OnViolation) Wanted.OnViolation(Line);
            }
        }
    };
    std::vector<std::thread> Workers(std::max(1U, std::thread::hardware_concurrency()));
    for (std::thread& Each : Workers) Each = std::thread{Work};
    for (std::thread& Each : Workers) Each.join();
    return Total;
}

} // namespace troupe::soak
