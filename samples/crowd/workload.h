#pragma once

#include <troupe/troupe.h>

#include <cstddef>
#include <string>
#include <vector>

namespace crowd {

inline constexpr int TickRate = 30;
inline constexpr troupe::Seconds TickLength{1.0 / TickRate};

/// An ordinary actor. Its place and its yaw are those of its root component.
class Unit : public troupe::Actor {
public:
    troupe::Replicated<int> Health{this, "Health", 100, troupe::rep::Range{0, 100}};
    troupe::Replicated<int> Stance{this, "Stance", 0, troupe::rep::Range{0, 7}};
    troupe::Replicated<std::string> Name{this, "Name"};
};

/// A game without pawns or a limit on bytes.
troupe::Game MakeGame(int Clients);

/// A thousand units in a square of 200 m. Each tick every fourth walks and ten are hit.
/// The motion is kept apart from the actors, so that its cost is not counted and the clients can replay it.
class Workload {
public:
    static constexpr std::size_t UnitCount = 1000;

    Workload();

    /// Works out the next tick.
    void Advance();

    /// Creates the actors.
    void Spawn(troupe::World& Home);
    /// Writes the last Advance into them.
    void Write() const;

    /// Whether a client holds every unit as it is here, within 1 cm and 1/1024 of a turn.
    bool Matches(const troupe::World& Seen) const;

private:
    struct Walker {
        glm::dvec3 Place{0.0};
        double Heading = 0;
        double Speed = 0;
        int Health = 100;
        int Stance = 0;
    };

    void Walk(Walker& Mover);

    troupe::Random Dice{1};
    std::vector<Walker> Walkers;
    std::vector<std::size_t> Hit;
    std::vector<troupe::Ref<Unit>> Actors;
};

} // namespace crowd
