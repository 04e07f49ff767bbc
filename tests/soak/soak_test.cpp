#include "soak/soak.h"
#include "support/catch.h"

using namespace std::chrono_literals;
using namespace troupe::soak;

TEST_CASE("a minute of random matches keeps the contract") {
    const Outcome Found = RunSeries({.Limit = 60s});
    CHECK(Found.Violations == std::vector<std::string>{});

    // A run in which a check never applied would prove nothing.
    CHECK(Found.Checked.StrictFrames > Found.Checked.Frames / 4);
    CHECK(Found.Checked.LaggingFrames > 0);
    CHECK(Found.Checked.CallbackFrames > 0);
    CHECK(Found.Checked.Calls > 0);
    CHECK(Found.Checked.Canaries > 0);
    CHECK(Found.Checked.Repairs > 0);
}

TEST_CASE("the seeds of the random test that reach its rarest states keep the contract") {
    const std::uint64_t Seed = GENERATE(1058U,  // A part moves on past an actor that leaves and returns.
                                        5948U,  // A part moves out of an actor that the client has yet to get.
                                        1175U,  // An initial value is written within the cull margin.
                                        1766U,  // A departed target is in sight only in the middle of Possess.
                                        7732U); // A target stops replicating and is destroyed during a travel.
    CHECK(RunSeed(Seed).Violations == std::vector<std::string>{});
}

TEST_CASE("a seed of the random test plays the same match again") {
    const Coverage First = RunSeed(2).Checked;
    const Coverage Second = RunSeed(2).Checked;
    CHECK(First.Frames == Second.Frames);
    CHECK(First.Calls == Second.Calls);
    CHECK(First.Canaries == Second.Canaries);
}
