#include "replication/stage.h"

#include <algorithm>
#include <array>

namespace stage {

namespace {

std::string_view Spell(EndPlayReason Reason) {
    constexpr std::array Names{"Destroyed", "LevelTransition", "RemovedFromWorld", "OutOfRelevancy", "Quit"};
    return Names.at(static_cast<std::size_t>(Reason));
}

std::string LabelOf(const Unit* Any) { return Any ? Any->Label.Get() : "nothing"; }

} // namespace

Item::Item() = default;
void Item::OnRep_Count(int Old) { Tell(*this, "item count {} to {}", Old, Count); }
void Item::OnCall(int Number) { Tell(*this, "item call {}", Number); }

Lamp::Lamp() { WantsInitializeComponent = true; }
void Lamp::OnRep_Power(int Old) { Tell(*this, "lamp power {} to {}", Old, Power); }
void Lamp::OnCall(int Number) { Tell(*this, "lamp call {}", Number); }
void Lamp::OnRegister() { Tell(*this, "lamp registers"); }
void Lamp::InitializeComponent() { Tell(*this, "lamp initializes"); }
void Lamp::BeginPlay() { Tell(*this, "lamp begins"); }
void Lamp::EndPlay(EndPlayReason Reason) { Tell(*this, "lamp ends: {}", Spell(Reason)); }
void Lamp::UninitializeComponent() { Tell(*this, "lamp uninitializes"); }
void Lamp::OnUnregister() { Tell(*this, "lamp unregisters"); }
void Lamp::OnComponentDestroyed() { Tell(*this, "lamp is destroyed"); }

Unit::Unit() = default;
void Unit::BeginPlay() { Tell(*this, "{} begins", Label); }
void Unit::EndPlay(EndPlayReason Reason) { Tell(*this, "{} ends: {}", Label, Spell(Reason)); }
void Unit::OnRep_Health(int Old) { Tell(*this, "{} health {} to {}", Label, Old, Health); }
void Unit::OnRep_Target() { Tell(*this, "{} targets {}", Label, LabelOf(Target)); }
void Unit::OnCall(int Number) { Tell(*this, "{} call {} at health {}", Label, Number, Health); }
void Unit::OnPoint(const Ref<Unit>& Other) { Tell(*this, "{} points at {}", Label, LabelOf(Other)); }
void Unit::OnGainedOwnership() { Tell(*this, "{} is mine", Label); }
void Unit::OnLostOwnership() { Tell(*this, "{} is no longer mine", Label); }
void Unit::OnSubobjectCreatedFromReplication(Object& Part) {
    Tell(*this, "{} gets part {}", Label, Part.GetClass().GetName());
}
void Unit::OnSubobjectDestroyFromReplication(Object& Part) {
    Tell(*this, "{} loses part {}", Label, Part.GetClass().GetName());
}
void Unit::TornOff() { Tell(*this, "{} is torn off at health {}", Label, Health); }

Game MakeGame() {
    Game Made{"Stage"};
    Made.Register<Item>("Item");
    Made.Register<Lamp>("Lamp");
    Made.Register<Unit>("Unit");
    Made.Register<Tower>("Tower");
    Made.Register<Runner>("Runner");
    return Made;
}

TestOptions BadLink(std::uint64_t Seed) {
    return {.Seed = Seed, .Latency = 60ms, .Jitter = 30ms, .Loss = 0.25, .Duplication = 0.1, .Reordering = 0.1};
}

TestOptions AnyLink() {
    const std::uint64_t Seed = GENERATE(0U, 1U, 2U, 3U);
    return Seed == 0 ? TestOptions{} : BadLink(Seed);
}

TestOptions WithBudget(TestOptions Options, std::size_t BytesPerSecond) {
    Options.BytesPerSecond = BytesPerSecond;
    return Options;
}

std::vector<std::uint8_t> Noise(std::size_t Size, std::uint64_t Seed) {
    Random Dice{Seed};
    std::vector<std::uint8_t> Made(Size);
    for (std::uint8_t& Each : Made) Each = static_cast<std::uint8_t>(Dice.Next());
    return Made;
}

Lines Only(Lines All, std::string_view Text) {
    std::erase_if(All, [Text](const std::string& Line) { return Line.find(Text) == std::string::npos; });
    return All;
}

Stage::Stage(const TestOptions& Options, Game Played, std::string_view Map)
    : Match{std::move(Played), Map, Options}, Red{Match.Join("?Name=Red")}, Blue{Match.Join("?Name=Blue")} {
    Settle();
    REQUIRE(Red.IsPlaying());
    REQUIRE(Blue.IsPlaying());
}

void Stage::Settle() {
    const bool Settled = Match.Settle();
    REQUIRE(TakeWarnings() == Lines{});
    REQUIRE(Match.Differences() == Lines{});
    REQUIRE(Settled);
}

void Stage::SettleQuietly() {
    Settle();
    for (const LogLine& Line : Match.GetLog()) LinesRead[Line.Peer] = Match.GetLog().size();
}

TestClient& Stage::Join(const std::string& Name) {
    TestClient& Joined = Match.Join("?Name=" + Name);
    Settle();
    REQUIRE(Joined.IsPlaying());
    return Joined;
}

Lines Stage::Story(const std::string& Peer) {
    Lines Told;
    const std::vector<LogLine>& Log = Match.GetLog();
    for (std::size_t& Next = LinesRead[Peer]; Next < Log.size(); ++Next) {
        if (Log[Next].Peer == Peer && Log[Next].Text.starts_with("> ")) Told.push_back(Log[Next].Text.substr(2));
    }
    return Told;
}

Lines Stage::TakeWarnings() {
    const Lines All = Match.Warnings();
    return {All.begin() + static_cast<std::ptrdiff_t>(std::exchange(WarningsTaken, All.size())), All.end()};
}

Runner* Stage::SpawnPawn(const TestClient& Client) {
    auto* Spawned = Spawn<Runner>();
    Client.GetServerController()->Possess(*Spawned);
    return Spawned;
}

std::size_t Stage::BytesFor(const std::function<void()>& Change) {
    Settle();
    Match.Step(3);
    const std::size_t Before = Red.GetTraffic(Direction::ToClient).Bytes;
    Change();
    Settle();
    Match.Step(2);
    return Red.GetTraffic(Direction::ToClient).Bytes - Before;
}

Wiretap::Wiretap(TestClient& Client)
    : Listening{Client.OnPacket.Add([this](Direction Way, std::span<const std::byte> Packet) {
          if (Way == Direction::ToClient) Packets.emplace_back(Packet.begin(), Packet.end());
      })} {}

bool Wiretap::Heard(std::string_view Text) const {
    for (const std::vector<std::byte>& Packet : Packets) {
        for (unsigned Shift = 0; Shift < 8; ++Shift) {
            std::string Shifted;
            for (std::size_t Index = 0; Index < Packet.size(); ++Index) {
                const std::byte Next = Index + 1 < Packet.size() ? Packet[Index + 1] : std::byte{0};
                Shifted += static_cast<char>((Packet[Index] >> Shift) | (Next << (8 - Shift)));
            }
            if (Shifted.find(Text) != std::string::npos) return true;
        }
    }
    return false;
}

} // namespace stage
