#pragma once

#include <troupe/troupe.h>

#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

/// A game with a call and a property of each kind. It aborts if a value that must never reach game code does.
namespace troupe::fort {

inline void Insist(bool Holds) {
    if (!Holds) std::abort();
}

enum class Stance { Standing, Crouched, Prone = 5 };

struct Order {
    std::string Text{};
    double Weight = 0;
    Stance Posture = Stance::Standing;
    std::optional<glm::vec3> Place{};
    std::vector<int> Squad{};

    static void Describe(StructFields<Order>& Fields);
};

class Item : public Object {
public:
    Replicated<int> Count{this, "Count", 1, rep::Range{0, 999}};
    ServerRpc<> Use{this, "Use", &Item::OnUse, rep::Reliable};

private:
    void OnUse() { Count = (Count + 1) % 1000; }
};

class Crate : public Actor {
public:
    Replicated<Order> Label{this, "Label", Order{}, rep::OnRep{&Crate::OnRep_Label}};

private:
    void OnRep_Label();
};

/// Exists only on the server, so no client may name it.
class Vault : public Actor {};

class Hero : public Pawn {
public:
    Replicated<int> Steps{this, "Steps"};
    Replicated<std::string> Motto{this, "Motto"};
    Replicated<Ref<Actor>> Target{this, "Target"};
    ReplicatedArray<Ref<Item>> Bag{this, "Bag"};
    ReplicatedMap<std::string, int> Scores{this, "Scores", rep::OwnerOnly};

    ServerRpc<> Walk{this, "Walk", &Hero::OnWalk};
    ServerRpc<float> Lean{this, "Lean", &Hero::OnLean, rep::Reliable};
    ServerRpc<Stance> Pose{this, "Pose", &Hero::OnPose, rep::Reliable};
    ServerRpc<std::string> Say{this, "Say", &Hero::OnSay, rep::Reliable};
    ServerRpc<std::vector<Order>> Plan{this, "Plan", &Hero::OnPlan, rep::Reliable};
    ServerRpc<Ref<Actor>, Ref<Crate>> Point{this, "Point", &Hero::OnPoint, rep::Reliable};
    ServerRpc<> Loot{this, "Loot", &Hero::OnLoot, rep::Reliable};
    ServerRpc<std::string> Shout{this, "Shout", &Hero::OnShout, rep::Reliable};
    MulticastRpc<std::string> Echo{this, "Echo", &Hero::OnEcho, rep::Reliable};
    ServerRpc<> Complain{this, "Complain", &Hero::OnComplain};
    ServerRpc<> Trip{this, "Trip", &Hero::Throw, rep::Reliable};
    ClientRpc<> Startle{this, "Startle", &Hero::Throw, rep::Reliable};
    ClientRpc<Order> Brief{this, "Brief", &Hero::OnBrief, rep::Reliable};
    MulticastRpc<Ref<Actor>> Cheer{this, "Cheer", &Hero::OnCheer};

    /// How many handlers have run on this machine.
    int Calls = 0;

private:
    void OnWalk();
    void OnLean(float Angle);
    void OnPose(Stance Chosen);
    void OnSay(const std::string& Text);
    void OnPlan(const std::vector<Order>& Orders);
    void OnPoint(Ref<Actor> Any, Ref<Crate> Box);
    void OnLoot();
    void OnShout(const std::string& Text) { Echo(Text); }
    void OnEcho(const std::string& /*Text*/) {}
    void OnComplain() { Log().Warning("a complaint"); }
    void Throw();
    void OnBrief(const Order& Given);
    void OnCheer(Ref<Actor> /*Whom*/) { ++Calls; }
};

extern const char* const YardMap;

/// With the maps Yard and Keep, and no limit on players.
Game MakeGame();

} // namespace troupe::fort
