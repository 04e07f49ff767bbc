#pragma once

#include "engine/probes.h"
#include "support/catch.h"

#include <chrono>
#include <utility>

namespace probes {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

/// The probes and `Extra`, which are registered as Extra1, Extra2 and so on.
template <class... Extra>
ClassRegistry ClassesWith() {
    ClassRegistry Classes;
    RegisterProbes(Classes);
    [[maybe_unused]] int Count = 0;
    (Classes.Register<Extra>(fmt::format("Extra{}", ++Count)), ...);
    return Classes;
}

enum class Start : std::uint8_t { Playing, Waiting };

/// A world that keeps what is logged in it. A warning or an error that the test does not take fails the test.
class Stage {
    Lines Calls;
    Lines Problems;

public:
    explicit Stage(ClassRegistry Classes = ClassesWith(), Start How = Start::Playing,
                   NetMode Mode = NetMode::Standalone)
        : Home{std::move(Classes), {.Mode = Mode, .Log = MakeLogger()}} {
        if (How == Start::Playing) Home.BeginPlay();
    }
    ~Stage() { CHECK(Problems == Lines{}); }
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    World Home;

    /// The calls since the last look; with `Wanted`, only those that contain it.
    Lines Take(std::string_view Wanted = {}) {
        std::erase_if(Calls, [Wanted](const std::string& Each) { return Each.find(Wanted) == std::string::npos; });
        return std::exchange(Calls, {});
    }
    /// The one warning or error since the last look.
    std::string TakeProblem() {
        const Lines Taken = std::exchange(Problems, {});
        return Taken.size() == 1 ? Taken.front() : fmt::format("{} problems", Taken.size());
    }
    void Note(std::string Line) { Calls.push_back(std::move(Line)); }
    void Step(int Count = 1) {
        for (; Count > 0; --Count) Home.Tick(100ms);
    }

private:
    Logger MakeLogger() {
        return Logger::ToCallback(LogLevel::Info, [this](LogLevel Level, std::string_view Text) {
            (Level == LogLevel::Info ? Calls : Problems).emplace_back(Text);
        });
    }
};

} // namespace probes
