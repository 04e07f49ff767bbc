#include "security/fuzz_targets.h"
#include "support/catch.h"

#include <troupe/engine/random.h>

namespace troupe::fort {
namespace {

TEST_CASE("every fuzz target takes its own seeds as valid, and survives them with a bit changed") {
    Random Dice{1};
    for (const FuzzTarget& Target : GetFuzzTargets()) {
        const std::vector<net::Bytes> Inputs = Target.MakeSeeds();
        CHECK_FALSE(Inputs.empty());
        for (std::size_t Index = 0; Index < Inputs.size(); ++Index) {
            INFO(Target.Name << " " << Index);
            CHECK(Target.Run(Inputs[Index]));
            for (int Round = 0; Round < 10; ++Round) {
                net::Bytes Changed = Inputs[Index];
                Changed[Dice.Below(Changed.size())] ^= std::byte{1} << Dice.Below(8);
                Target.Run(Changed);
            }
        }
    }
}

} // namespace
} // namespace troupe::fort
