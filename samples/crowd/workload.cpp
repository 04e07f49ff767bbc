#include "workload.h"

#include <cmath>
#include <numbers>

using namespace troupe;

namespace crowd {

namespace {

constexpr double HalfSide = 100;
constexpr double Turn = 2 * std::numbers::pi;
constexpr std::size_t MoverSpacing = 4;
constexpr std::size_t HitsPerTick = 10;

class CrowdMode : public GameModeBase {
public:
    CrowdMode() { DefaultPawnClass = nullptr; }
};

double GroundAt(const glm::dvec3& Place) { return 5 * std::sin(Place.x / 50) * std::cos(Place.y / 50); }
glm::quat Facing(double Heading) { return glm::angleAxis(static_cast<float>(Heading), glm::vec3{0, 0, 1}); }
std::string NameOf(std::size_t Index) { return fmt::format("unit-{}", Index); }

} // namespace

Game MakeGame(int Clients) {
    Game Crowd{"Crowd"};
    Crowd.Register<Unit>("Unit");
    Crowd.Register<CrowdMode>("CrowdMode");
    Crowd.Settings.DefaultGameMode = ClassOf<CrowdMode>();
    Crowd.Settings.TickRate = TickRate;
    Crowd.Settings.MaxPlayers = Clients;
    Crowd.Settings.BytesPerSecond = 0;
    return Crowd;
}

Workload::Workload() : Walkers(UnitCount) {
    for (Walker& Each : Walkers) {
        Each.Place.x = ((2 * Dice.Fraction()) - 1) * HalfSide;
        Each.Place.y = ((2 * Dice.Fraction()) - 1) * HalfSide;
        Each.Place.z = GroundAt(Each.Place);
        Each.Heading = Dice.Fraction() * Turn;
        Each.Speed = 1 + (5 * Dice.Fraction());
    }
}

void Workload::Walk(Walker& Mover) {
    Mover.Heading += 0.2 * (Dice.Fraction() - 0.5);
    const glm::dvec3 Next =
        Mover.Place + (glm::dvec3{std::cos(Mover.Heading), std::sin(Mover.Heading), 0} * (Mover.Speed / TickRate));
    if (std::abs(Next.x) > HalfSide || std::abs(Next.y) > HalfSide) {
        Mover.Heading = std::remainder(Mover.Heading + (Turn / 2), Turn);
    } else {
        Mover.Place = {Next.x, Next.y, GroundAt(Next)};
    }
}

void Workload::Advance() {
    for (std::size_t Index = 0; Index < UnitCount; Index += MoverSpacing) Walk(Walkers[Index]);
    Hit.resize(HitsPerTick);
    for (std::size_t& Index : Hit) {
        Index = Dice.Below(UnitCount);
        Walkers[Index].Health = static_cast<int>(Dice.Below(101));
        Walkers[Index].Stance = static_cast<int>(Dice.Below(8));
    }
}

void Workload::Spawn(World& Home) {
    for (const Walker& Each : Walkers) {
        Unit* Spawned = Home.SpawnActor<Unit>({.Location = Each.Place, .Rotation = Facing(Each.Heading)});
        Spawned->Name = NameOf(Actors.size());
        Actors.emplace_back(Spawned);
    }
}

void Workload::Write() const {
    for (std::size_t Index = 0; Index < UnitCount; Index += MoverSpacing) {
        Actors[Index]->SetActorLocation(Walkers[Index].Place);
        Actors[Index]->SetActorRotation(Facing(Walkers[Index].Heading));
    }
    for (const std::size_t Index : Hit) {
        Actors[Index]->Health = Walkers[Index].Health;
        Actors[Index]->Stance = Walkers[Index].Stance;
    }
}

bool Workload::Matches(const World& Seen) const {
    const std::vector<Unit*> Copies = Seen.GetActors<Unit>();
    if (Copies.size() != UnitCount) return false;
    for (std::size_t Index = 0; Index < UnitCount; ++Index) {
        const Unit& Copy = *Copies[Index];
        const Walker& Truth = Walkers[Index];
        const glm::dvec3 Error = glm::abs(glm::dvec3{Copy.GetActorLocation()} - Truth.Place);
        const double Yaw = 2 * std::atan2(Copy.GetActorRotation().z, Copy.GetActorRotation().w);
        const bool InPlace = std::max({Error.x, Error.y, Error.z}) <= 0.01 &&
                             std::abs(std::remainder(Yaw - Truth.Heading, Turn)) <= Turn / 1024;
        if (!InPlace || Copy.Health != Truth.Health || Copy.Stance != Truth.Stance || Copy.Name != NameOf(Index)) {
            return false;
        }
    }
    return true;
}

} // namespace crowd
