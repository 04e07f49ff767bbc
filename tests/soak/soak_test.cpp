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
    // A part that moves on past an actor which leaves and returns; an initial value that is written in the margin; a
    // departed target that is in sight only in the middle of Possess.
    const std::uint64_t Seed = GENERATE(1058U, 1175U, 1241U, 1766U);
    CHECK(RunSeed(Seed).Violations == std::vector<std::string>{});
}

TEST_CASE("a seed of the random test plays the same match again") {
    const Coverage First = RunSeed(2).Checked;
    const Coverage Second = RunSeed(2).Checked;
    CHECK(First.Frames == Second.Frames);
    CHECK(First.Calls == Second.Calls);
    CHECK(First.Canaries == Second.Canaries);
}
