#pragma once

#include "soak/referee.h"

#include <deque>
#include <vector>

namespace troupe::soak {

/// Does to a match, at random, all that a game may do.
class Gameplay {
public:
    /// With `InLarge` it also makes values and crowds that are too large for a frame.
    Gameplay(TestMatch& InMatch, std::deque<Referee>& InReferees, Canaries& InMarks, Verdict& InShared,
             std::uint64_t Seed, bool InLarge)
        : Match{InMatch}, Referees{InReferees}, Marks{InMarks}, Shared{InShared}, Dice{Seed}, Large{InLarge} {}

    /// Makes the changes of one tick.
    void Play();

private:
    struct Walker {
        Ref<Actor> Body;
        glm::vec3 Velocity{0};
    };

    void Act();
    void Walk();

    // Choosing
    int Below(int End) { return static_cast<int>(Dice.Below(static_cast<std::size_t>(End))); }
    /// A random object that is a `T` and passes `Test`, or null. It is often one of the last actor's, so that changes
    /// meet.
    template <class T, class Filter>
    T* Pick(const Filter& Test);
    template <class T>
    T* Pick();
    /// An actor that the framework does not manage.
    Actor* PickProp();
    Player* PickPlayer();
    rep::Audience PickAudience();
    glm::vec3 PickVelocity();
    std::string MakeText();
    void Say(std::string_view What, const Object* First, const Object* Second = nullptr) const;

    // Values
    void WriteValue();
    void WriteReference();
    void EditList();
    void WriteSecret();
    void Displace();
    void SetWalking();
    void WriteLarge();

    // Structure
    void Spawn();
    void DestroyActor();
    void AddPart();
    void DestroyPart();
    void Trade();
    void Attach();
    void Tie();
    void TearOff();

    // Who sees what
    void ChangeOwner();
    void Possess();
    void ChangeVisibility();
    void ChangeRelevancy();
    void ChangeGroups();
    void ChangePace();
    void ChangeCondition();
    void ChangeTeam();

    // Calls
    void CallClients();
    void CallServer();

    TestMatch& Match;
    std::deque<Referee>& Referees;
    Canaries& Marks;
    Verdict& Shared;
    Random Dice;
    bool Large;

    std::vector<Object*> Objects; ///< All that the current action may choose from, by id.
    Ref<Actor> Recent;
    std::vector<Walker> Walkers;
    std::vector<ObjectId> SpawnedThisTick;
    int LastSerial = 0;
};

} // namespace troupe::soak
