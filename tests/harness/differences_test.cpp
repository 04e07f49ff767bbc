#include "harness/duel.h"

#include <algorithm>

using namespace troupe;
using namespace troupe::harness;

namespace {

/// Red has a copy of the boss, in a match that has settled.
struct Watching {
    Watching() { REQUIRE(Match.Settle()); }

    /// What Differences says once the server has moved on without Red.
    Lines WhileStalled() {
        Red.Stall();
        Match.Step();
        return Match.Differences();
    }
    static Lines About(const Object& Any, const std::string& Rest) { return {"Red: " + Any.GetPath() + Rest}; }

    TestMatch Match{MakeDuel(), "Yard"};
    Hero* Boss = Match.Server().SpawnActor<Hero>();
    TestClient& Red = Match.Join("?Name=Red");
};

/// Stores a value behind the engine's back, as a faulty replicator would.
template <class T>
void Corrupt(Object& Replica, std::string_view Property, T Value) {
    const auto Members = detail::MembersOf(Replica.GetClass());
    *static_cast<T*>(std::ranges::find(Members, Property, &detail::MemberInfo::Name)->In(Replica)) = Value;
}

} // namespace

TEST_CASE_METHOD(Watching, "a difference names the client, the path and both values, until it is repaired") {
    for (int Index = 0; Index < 4; ++Index) Boss->Bag.Add({2, {}});
    REQUIRE(Match.Settle());
    CHECK(Match.Differences().empty());

    Boss->Bag.Modify(3, [](Slot& Edited) { Edited.Count = 5; });
    CHECK(WhileStalled() ==
          Lines{fmt::format("Red: Hero#{}.Bag[3].Count is 2, server has 5", ToNumber(Boss->GetId()))});

    Red.Resume();
    REQUIRE(Match.Settle());
    CHECK(Match.Differences().empty());
}

TEST_CASE_METHOD(Watching, "differences cover each kind of value") {
    Boss->Bag.Add({1, "sword"});
    REQUIRE(Match.Settle());

    SECTION("a text") {
        Boss->Bag.Set(0, {1, "axe"});
        CHECK(WhileStalled() == About(*Boss, R"(.Bag[0].Label is "sword", server has "axe")"));
    }
    SECTION("a long text is cut") {
        Boss->Bag.Set(0, {1, std::string(5000, 'x')});
        CHECK_THAT(WhileStalled().at(0), Catch::Matchers::ContainsSubstring("xx\"... (5000 bytes)"));
    }
    SECTION("an optional") {
        Boss->Bag.Set(0, {1, {}});
        CHECK(WhileStalled() == About(*Boss, ".Bag[0].Label is set, server has it empty"));
    }
    SECTION("a length, and what follows it") {
        Boss->Bag.Add({2, "bow"});
        Boss->Cards.Add(4);
        const Lines Found = WhileStalled();
        REQUIRE(Found.size() == 2);
        CHECK(Lines{Found[0]} == About(*Boss, ".Bag is 1 long, server has it 2 long"));
        CHECK(Lines{Found[1]} == About(*Boss, ".Cards is empty, server has it 1 long"));
    }
    SECTION("a reference") {
        Boss->Target = Boss;
        CHECK(WhileStalled() == About(*Boss, ".Target is null, server has " + Boss->GetPath()));
    }
    SECTION("a class") {
        Boss->Prey = ClassOf<Hero>();
        CHECK(WhileStalled() == About(*Boss, ".Prey is null, server has Hero"));
    }
    SECTION("a location") {
        Boss->SetActorLocation({0, 1.5F, 0});
        CHECK(WhileStalled() == About(*Boss, ".Root.Location[1] is 0, server has 1.5"));
    }
    SECTION("a rotation") {
        Boss->SetActorRotation(glm::angleAxis(0.02F, glm::vec3{0, 0, 1}));
        CHECK_THAT(WhileStalled().at(0), Catch::Matchers::ContainsSubstring(".Root.Rotation is (w 1, x 0, y 0, z 0)"));
    }
}

TEST_CASE_METHOD(Watching, "a number may be off by half its step, and no more") {
    Boss->Speed = 0.24F;
    CHECK(WhileStalled().empty());
    Boss->Speed = 0.26F;
    CHECK(WhileStalled() == About(*Boss, ".Speed is 0, server has 0.26"));
}

TEST_CASE_METHOD(Watching, "many differences in one property are summed up") {
    for (int Index = 0; Index < 50; ++Index) Boss->Cards.Add(1);
    REQUIRE(Match.Settle());
    for (std::size_t Index = 0; Index < 50; ++Index) Boss->Cards.Set(Index, 2);
    const Lines Found = WhileStalled();
    CHECK(Found.size() == 6);
    CHECK(Lines{Found.back()} == About(*Boss, ".Cards differs in 45 more places"));
}

TEST_CASE_METHOD(Watching, "objects that are missing, left over or misplaced are differences") {
    Item* Ring = Boss->NewSubobject<Item>();
    REQUIRE(Match.Settle());

    SECTION("a new actor is one line, parts and all") {
        const Hero* Late = Match.Server().SpawnActor<Hero>();
        CHECK(WhileStalled() == About(*Late, " is missing"));
    }
    SECTION("a hidden actor") {
        Boss->SetVisibleTo(*Red.GetServerController(), false);
        CHECK(WhileStalled() == About(*Boss, " is there, server has destroyed or hidden it"));
    }
    SECTION("a destroyed subobject") {
        const Item* Copy = Red.Replica(Ring);
        Ring->Destroy();
        CHECK(WhileStalled() == About(*Copy, " is there, server has destroyed or hidden it"));
    }
    SECTION("a moved subobject") {
        const Item* Copy = Red.Replica(Ring);
        Actor& Taker = *Red.GetServerController();
        Ring->MoveTo(Taker);
        CHECK(WhileStalled() ==
              About(*Copy, " is under " + Boss->GetPath() + ", server has it under " + Taker.GetPath()));
    }
}

TEST_CASE_METHOD(Watching, "a value that the client may not see is a difference once it holds it") {
    Boss->Gold = 50;
    Boss->Charm->Charge = 20;
    Boss->Cards.Add(-1);
    Boss->Target = Boss->NewSubobject<Item>(rep::OwnerOnly);
    REQUIRE(Match.Settle());
    CHECK(Match.Differences().empty());

    Hero& Copy = *Red.Replica(Boss);
    SECTION("a property") {
        Corrupt(Copy, "Gold", 50);
        CHECK(Match.Differences() == About(Copy, ".Gold is 50, server has 3"));
    }
    SECTION("a static part, whose defaults are its actor's") {
        Corrupt(*Copy.Charm, "Charge", 20);
        CHECK(Match.Differences() == About(Copy, ".Charm.Charge is 20, server has 9"));
    }
    SECTION("and one that it comes to see is a difference until it does") {
        Boss->SetOwner(Red.GetServerController());
        const Lines Found = WhileStalled();
        for (const char* Expected : {".Gold is 3, server has 50", ".Charm.Charge is 9, server has 20",
                                     ".Cards is empty, server has it 1 long"}) {
            CHECK(std::ranges::count(Found, About(Copy, Expected)[0]) == 1);
        }
    }
}

TEST_CASE_METHOD(Watching, "initial values are compared as of each client's first sight") {
    Boss->Birth = 5;
    Boss->Rank = 6;
    const TestClient& Blue = Match.Join("?Name=Blue");
    REQUIRE(Match.Settle());
    CHECK(Red.Replica(Boss)->Birth == 0);
    CHECK(Blue.Replica(Boss)->Birth == 5);

    Corrupt(*Red.Replica(Boss), "Birth", 5);
    Corrupt(*Red.Replica(Boss), "Rank", 6);
    CHECK(Match.Differences() ==
          Lines{About(*Boss, ".Birth is 5, server has 0")[0], About(*Boss, ".Rank is 6, server has 0")[0]});
}

TEST_CASE_METHOD(Watching, "what belongs to one machine alone is no difference") {
    Boss->Target = Match.Server().FindActor("Gate");
    Red.GetWorld()->SpawnActor<Hero>()->Health = 1;
    Hero* Corpse = Match.Server().SpawnActor<Hero>();
    REQUIRE(Match.Settle());
    CHECK(Red.Replica(Boss)->Target == Red.GetWorld()->FindActor("Gate"));

    Corpse->TearOff();
    REQUIRE(Match.Settle());
    Corpse->Health = 0;
    Red.Replica(Corpse)->Health = 7;
    CHECK(Match.Differences().empty());
}

TEST_CASE_METHOD(Watching, "a client that has not heard of a travel or a logout differs") {
    SECTION("a travel") {
        REQUIRE(Match.GetGameInstance().ServerTravel("Yard"));
        CHECK(WhileStalled() == Lines{"Red: has not finished the server's travel"});
    }
    SECTION("a logout") {
        Red.GetServerController()->Destroy();
        CHECK(WhileStalled() == Lines{"Red: is connected, server has logged it out"});
    }
}
