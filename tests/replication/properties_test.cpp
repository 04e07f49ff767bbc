#include "replication/stage.h"

using namespace stage;

namespace {

enum class Stance : std::uint8_t { Standing, Crouched, Prone };

struct Weapon {
    std::string Name;
    int Ammo = 0;

    static void Describe(StructFields<Weapon>& Fields) {
        Fields.Add("Name", &Weapon::Name).Add("Ammo", &Weapon::Ammo, rep::Range{0, 255});
    }
};

struct Loadout {
    Weapon Main;
    std::optional<Weapon> Spare;
    float Weight = 0;

    static void Describe(StructFields<Loadout>& Fields) {
        Fields.Add("Main", &Loadout::Main)
            .Add("Spare", &Loadout::Spare)
            .Add("Weight", &Loadout::Weight, rep::Step{0.5});
    }
};

struct Colour {
    std::uint8_t Red = 0;
    std::uint8_t Green = 0;
};

} // namespace

template <>
struct troupe::Codec<Colour> {
    static std::uint16_t Encode(const Colour& Value) {
        return static_cast<std::uint16_t>(Value.Red * 256 + Value.Green);
    }
    static std::optional<Colour> Decode(std::uint16_t Packed) {
        return Colour{static_cast<std::uint8_t>(Packed / 256), static_cast<std::uint8_t>(Packed % 256)};
    }
};

namespace {

class Sampler : public Actor {
public:
    Replicated<bool> Flag{this, "Flag"};
    Replicated<std::int8_t> Small{this, "Small"};
    Replicated<std::uint64_t> Large{this, "Large"};
    Replicated<int> Percent{this, "Percent", 50, rep::Range{0, 100}};
    Replicated<Stance> Pose{this, "Pose", rep::Range{Stance::Standing, Stance::Prone}};
    Replicated<double> Exact{this, "Exact"};
    Replicated<float> Rounded{this, "Rounded", rep::Range{-10, 10}, rep::Step{0.25}};
    Replicated<std::string> Text{this, "Text"};
    Replicated<glm::vec3> Velocity{this, "Velocity", glm::vec3{0.0F}, rep::Step{0.5}};
    Replicated<glm::ivec2> Cell{this, "Cell", glm::ivec2{0}};
    Replicated<glm::quat> Aim{this, "Aim", Transform{}.Rotation};
    Replicated<std::optional<int>> Maybe{this, "Maybe", 1};
    Replicated<Seconds> Cooldown{this, "Cooldown"};
    Replicated<Colour> Tint{this, "Tint"};
    Replicated<ClassRef<Unit>> Summons{this, "Summons"};
    Replicated<Loadout> Gear{this, "Gear", rep::OnRep{&Sampler::OnRep_Gear}};

    void OnRep_Gear(const Loadout& Old) { Tell(*this, "ammo {} to {}", Old.Main.Ammo, Gear->Main.Ammo); }
};

class Notified : public Actor {
public:
    Replicated<int> First{this, "First", rep::OnRep{&Notified::OnRep_First}};
    Replicated<int> Second{this, "Second", rep::OnRep{&Notified::OnRep_Second}};
    Replicated<int> Always{this, "Always", rep::NotifyAlways, rep::OnRep{&Notified::OnRep_Always}};
    Replicated<int> Served{this, "Served", rep::NotifyOnServer, rep::OnRep{&Notified::OnRep_Served}};
    Replicated<float> Coarse{this, "Coarse", rep::Step{1}, rep::OnRep{&Notified::OnRep_Coarse}};

    void OnRep_First() { Tell(*this, "first {} with second {}", First, Second); }
    void OnRep_Second(int Old) { Tell(*this, "second {} to {}", Old, Second); }
    void OnRep_Always(int Old) { Tell(*this, "always {} to {}", Old, Always); }
    void OnRep_Served(int Old) { Tell(*this, "served {} to {}", Old, Served); }
    void OnRep_Coarse() { Tell(*this, "coarse {}", Coarse); }
    void PostRepNotifies() override { Tell(*this, "after"); }
};

/// Three hundred properties.
class Wide : public Actor {
public:
    static constexpr std::size_t Count = 300;

    Wide() : Wide{std::make_index_sequence<Count>{}} {}
    std::array<Replicated<int>, Count> Values;

private:
    template <std::size_t... Index>
    explicit Wide(std::index_sequence<Index...>) : Values{Replicated<int>{this, Names[Index].data()}...} {}

    static constexpr auto Names = [] {
        std::array<std::array<char, 3>, Count> Made{};
        for (std::size_t Index = 0; Index < Count; ++Index) {
            Made[Index] = {static_cast<char>('A' + (Index / 26)), static_cast<char>('a' + (Index % 26)), 0};
        }
        return Made;
    }();
};

class Tough : public Unit {
public:
    Tough() { Health = 500; }
};

} // namespace

TEST_CASE("every kind of value arrives at its declared precision") {
    Stage Play{AnyLink(), MakeGameWith<Sampler>("Sampler")};
    auto* Sample = Play.Spawn<Sampler>();
    Play.Settle();
    Sample->Flag = true;
    Sample->Small = -128;
    Sample->Large = UINT64_MAX;
    Sample->Percent = 99;
    Sample->Pose = Stance::Prone;
    Sample->Exact = 0.1;
    Sample->Rounded = -3.3F;
    Sample->Text = "Zoë の 🎭";
    Sample->Velocity = glm::vec3{1.2F, -7.9F, 0.1F};
    Sample->Cell = glm::ivec2{-4, 70000};
    Sample->Aim = glm::quat{0.5F, 0.5F, -0.5F, 0.5F};
    Sample->Maybe = std::nullopt;
    Sample->Cooldown = 1500ms;
    Sample->Tint = Colour{200, 7};
    Sample->Summons = ClassOf<Tower>();
    Sample->Gear = Loadout{{"Bow", 12}, Weapon{"Knife", 1}, 3.4F};

    for (const TestClient* Client : {&Play.Red, &Play.Join("Late")}) {
        const Sampler& Copy = On(*Client, Sample);
        CHECK(Copy.Flag.Get());
        CHECK(Copy.Small == -128);
        CHECK(Copy.Large == UINT64_MAX);
        CHECK(Copy.Percent == 99);
        CHECK(Copy.Pose.Get() == Stance::Prone);
        CHECK(Copy.Exact == 0.1);
        CHECK(Copy.Rounded == -3.25F);
        CHECK(Copy.Text == "Zoë の 🎭");
        CHECK(Copy.Velocity == glm::vec3{1, -8, 0});
        CHECK(Copy.Cell == glm::ivec2{-4, 70000});
        CHECK(Copy.Aim == glm::quat{0.5F, 0.5F, -0.5F, 0.5F});
        CHECK_FALSE(Copy.Maybe->has_value());
        CHECK(Copy.Cooldown->count() == 1.5);
        CHECK(Copy.Tint->Green == 7);
        CHECK(Copy.Summons.Get() == ClassRef<Unit>{ClassOf<Tower>()});
        CHECK(Copy.Gear->Spare.value_or(Weapon{}).Name == "Knife");
        CHECK(Copy.Gear->Weight == 3.5F);
    }
    CHECK(Sample->Rounded == -3.3F);
}

TEST_CASE("a value outside its range is reported and clamped on the server") {
    Stage Play{{}, MakeGameWith<Sampler>("Sampler")};
    auto* Sample = Play.Spawn<Sampler>();
    Sample->Percent += 70;
    CHECK(Sample->Percent == 100);
    CHECK(Only(Play.TakeWarnings(), "Percent").size() == 1);
    Sample->Gear.Modify([](Loadout& Gear) { Gear.Main.Ammo = -1; });
    CHECK(Sample->Gear->Main.Ammo == 0);
    CHECK(Only(Play.TakeWarnings(), "Gear").size() == 1);
    Sample->Exact = std::numeric_limits<double>::quiet_NaN();
    Sample->Text = "a\xFF";
    CHECK(Play.TakeWarnings().size() == 2);

    Play.Settle();
    CHECK(On(Play.Red, Sample).Percent == 100);
    CHECK(On(Play.Red, Sample).Exact == Sample->Exact);
    CHECK(On(Play.Red, Sample).Text == Sample->Text);
}

TEST_CASE("a class may have hundreds of properties, and pays for those that change") {
    Stage Play{{}, MakeGameWith<Wide>("Wide")};
    auto* Table = Play.Spawn<Wide>();
    int Next = 0;
    for (Replicated<int>& Each : Table->Values) Each = ++Next;
    Play.Settle();
    CHECK(On(Play.Red, Table).Values[299] == 300);
    CHECK(Play.BytesFor([&] { Table->Values[298] = -1; }) < 50);
    CHECK(On(Play.Red, Table).Values[298] == -1);
}

TEST_CASE("a member that is edited in place notifies, and reaches a newcomer") {
    Stage Play{AnyLink(), MakeGameWith<Sampler>("Sampler")};
    auto* Sample = Play.Spawn<Sampler>();
    Play.Settle();
    Sample->Gear.Modify([](Loadout& Gear) { Gear.Main.Ammo = 9; });
    const TestClient& Late = Play.Join("Late");
    CHECK(Play.Story(Play.Red) == Lines{"ammo 0 to 9"});
    CHECK(On(Late, Sample).Gear->Main.Ammo == 9);
}

TEST_CASE("only the changed field of a nested struct is sent") {
    Stage Play{{}, MakeGameWith<Sampler>("Sampler")};
    auto* Sample = Play.Spawn<Sampler>();
    Sample->Gear = Loadout{{std::string(400, 'm'), 1}, Weapon{std::string(400, 's'), 1}, 0};
    CHECK(Play.BytesFor([&] { Sample->Gear.Modify([](Loadout& Gear) { Gear.Main.Ammo = 2; }); }) < 50);
    CHECK(Play.BytesFor([&] { Sample->Gear.Modify([](Loadout& Gear) { Gear.Main.Name[0] = 'n'; }); }) > 400);
}

TEST_CASE("a newcomer's first view does not use up a change that others still wait for") {
    Stage Play{AnyLink()};
    Unit* Watched = Play.Spawn("A");
    Play.Settle();
    const TestClient& Late = Play.Match.Join("?Name=Late");
    // Whichever tick builds the first view, a write precedes it and is the last.
    REQUIRE(Play.Match.RunUntil([&] {
        if (Late.GetServerController()) return true;
        ++Watched->Health;
        return false;
    }));
    Play.Settle();
    CHECK(On(Play.Red, Watched).Health == Watched->Health);
    CHECK(On(Late, Watched).Health == Watched->Health);
}

TEST_CASE("a client's write is refused and logged") {
    Stage Play;
    const Unit* Mine = Play.Spawn("A", &Play.Red);
    Play.Settle();
    On(Play.Red, Mine).Health = 1;
    CHECK(On(Play.Red, Mine).Health == 100);
    CHECK(Only(Play.TakeWarnings(), "Health").size() == 1);
    CHECK_FALSE(On(Play.Red, Mine).Bag.Add(nullptr));
    CHECK_FALSE(On(Play.Red, Mine).Destroy());
    CHECK(Play.TakeWarnings().size() == 2);
    Play.Settle();
}

TEST_CASE("a newcomer is notified of values that differ from the class default, before BeginPlay") {
    Stage Play{AnyLink(), MakeGameWith<Tough>("Tough")};
    Play.Spawn("A")->Health = 40;
    Play.Spawn("B");
    Play.Spawn<Tough>("C")->Health = 100;
    Play.Spawn<Tough>("D");
    CHECK(Play.Story(Play.Join("Late")) ==
          Lines{"A health 100 to 40", "C health 500 to 100", "A begins", "B begins", "C begins", "D begins"});
}

TEST_CASE("notifies run in the order of declaration, with all of the tick's values in place") {
    Stage Play{AnyLink(), MakeGameWith<Notified>("Notified")};
    auto* Subject = Play.Spawn<Notified>();
    Play.SettleQuietly();
    Subject->Second = 2;
    Subject->First = 1;
    Play.Settle();
    CHECK(Play.Story(Play.Red) == Lines{"first 1 with second 2", "second 0 to 2", "after"});
}

TEST_CASE("notifies run by actor and then by part, whatever the order of the writes") {
    Stage Play{AnyLink()};
    auto* Older = Play.Spawn<Tower>("A");
    Unit* Newer = Play.Spawn("B");
    auto* Gem = Older->NewSubobject<Item>();
    Play.SettleQuietly();
    Newer->Health = 4;
    Gem->Count = 3;
    Older->Beacon->Power = 2;
    Older->Health = 1;
    Play.Settle();
    CHECK(Play.Story(Play.Red) ==
          Lines{"A health 100 to 1", "lamp power 789 to 2", "item count 32 to 3", "B health 100 to 4"});
}

TEST_CASE("a value that comes back to what the client holds notifies only with NotifyAlways") {
    Stage Play{{}, MakeGameWith<Notified>("Notified")};
    auto* Subject = Play.Spawn<Notified>();
    Play.SettleQuietly();
    Play.Red.DropPacket(Direction::ToClient);
    for (const int Value : {7, 0}) {
        Subject->Second = Value;
        Subject->Always = Value;
        Play.Match.Step();
    }
    Play.Match.Step(10);
    CHECK(Play.Story(Play.Red) == Lines{"always 0 to 0", "after"});

    Subject->Always = 0;
    Play.Match.Step(10);
    CHECK(Play.Story(Play.Red) == Lines{});
}

TEST_CASE("a value that is sent again for want of an acknowledgement notifies once") {
    Stage Play{{.Latency = 200ms}, MakeGameWith<Notified>("Notified")};
    auto* Subject = Play.Spawn<Notified>();
    Play.SettleQuietly();
    Subject->Second = 1;
    Subject->Always = 1;
    Play.Match.RunFor(2s);
    CHECK(Play.Story(Play.Red) == Lines{"second 0 to 1", "always 0 to 1", "after"});
}

TEST_CASE("a change below the declared precision notifies no client") {
    Stage Play{{}, MakeGameWith<Notified>("Notified")};
    auto* Subject = Play.Spawn<Notified>();
    Play.SettleQuietly();
    for (int Round = 0; Round < 4; ++Round) {
        Subject->Coarse += 0.2F;
        Play.Match.Step(3);
    }
    CHECK(Play.Story(Play.Red) == Lines{"coarse 1", "after"});
}

TEST_CASE("the authority is notified once a tick: a host always, a dedicated server where it asks") {
    const bool Listen = GENERATE(false, true);
    Stage Play{{.Listen = Listen}, MakeGameWith<Notified>("Notified")};
    auto* Subject = Play.Spawn<Notified>();
    Play.SettleQuietly();
    for (const int Value : {1, 2}) {
        Subject->Second = Value;
        Subject->Served = Value;
    }
    CHECK(Play.Story("Server") == Lines{});
    Play.Match.Step();
    CHECK(Play.Story("Server") ==
          (Listen ? Lines{"second 0 to 2", "served 0 to 2", "after"} : Lines{"served 0 to 2", "after"}));
}

TEST_CASE("Observe fires at once and on each change, until its handle dies") {
    Stage Play{AnyLink()};
    Unit* Watched = Play.Spawn("A");
    Play.Settle();
    std::vector<int> Seen;
    {
        const Subscription Handle = On(Play.Red, Watched).Health.Observe([&](int Value) { Seen.push_back(Value); });
        Watched->Health = 70;
        Play.Settle();
    }
    Watched->Health = 10;
    Play.Settle();
    CHECK(Seen == std::vector{100, 70});
}
