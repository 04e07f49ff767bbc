#include "game.h"

#include <troupe/testing.h>

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

using namespace std::chrono_literals;
using namespace troupe;

TEST_CASE("one player sees another jump, on a bad link") {
    // A server and its clients in this process, on virtual time.
    TestMatch Match{MakeGame(), "Yard", {.Seed = 7, .Latency = 80ms, .Loss = 0.2}};
    TestClient& Red = Match.Join("?Name=Red");
    TestClient& Blue = Match.Join("?Name=Blue");
    REQUIRE(Match.Settle());

    const Hero* RedHero = Cast<Hero>(Red.GetServerController()->GetPawn());
    REQUIRE(Match.RunUntil([&] { return RedHero->Jumps == 3; }));
    REQUIRE(Match.Settle());

    CHECK(Blue.Replica(RedHero)->Jumps >= 3);
    CHECK(Match.Differences().empty());
}
