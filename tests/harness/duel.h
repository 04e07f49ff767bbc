#pragma once

#include "support/catch.h"

#include <troupe/testing.h>

#include <optional>
#include <string>
#include <vector>

namespace troupe::harness {

using Lines = std::vector<std::string>;

struct Slot {
    int Count = 0;
    std::optional<std::string> Label;

    static void Describe(StructFields<Slot>& Fields) { Fields.Add("Count", &Slot::Count).Add("Label", &Slot::Label); }
};

class Item : public Object {
public:
    Replicated<int> Charge{this, "Charge", 1};
};

class Hero : public Pawn {
public:
    Hero() { Charm->Charge = 9; }

    Ref<Item> Charm = CreateDefaultSubobject<Item>("Charm", rep::OwnerOnly);

    Replicated<int> Health{this, "Health", 100};
    Replicated<int> Gold{this, "Gold", 3, rep::OwnerOnly};
    Replicated<int> Birth{this, "Birth", rep::InitialOnly};
    Replicated<int> Rank{this, "Rank", rep::InitialOrOwner};
    Replicated<float> Speed{this, "Speed", rep::Step{0.5}};
    Replicated<Ref<Object>> Target{this, "Target"};
    Replicated<ClassRef<Actor>> Prey{this, "Prey"};
    ReplicatedArray<Slot> Bag{this, "Bag"};
    ReplicatedArray<int> Cards{this, "Cards", rep::Filter{&Hero::IsFaceUp}};

    ServerRpc<int> Ask{this, "Ask", &Hero::OnAsk, rep::Reliable};
    ClientRpc<int> Answer{this, "Answer", &Hero::OnHeard, rep::Reliable};
    MulticastRpc<int> Shout{this, "Shout", &Hero::OnHeard};

    std::vector<int> Heard;

private:
    bool IsFaceUp(int Card, const PlayerController& Viewer) const { return Card > 0 || GetOwner() == &Viewer; }
    void OnAsk(int Number) const { Answer(Number); }
    void OnHeard(int Number) { Heard.push_back(Number); }
};

class DuelMode : public GameModeBase {
public:
    DuelMode() { DefaultPawnClass = ClassOf<Hero>(); }
};

inline Game MakeDuel() {
    Game Duel{"Duel"};
    Duel.Register<Item>("Item");
    Duel.Register<Hero>("Hero");
    Duel.Register<DuelMode>("DuelMode");
    Duel.Settings.DefaultGameMode = ClassOf<DuelMode>();
    Duel.AddMap("Yard", "[[Actors]]\nClass = \"PlayerStart\"\nName = \"Gate\"\n");
    return Duel;
}

} // namespace troupe::harness
