#include "security/fort.h"

#include "base/text.h"

#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace troupe::fort {
namespace {

bool IsKnown(Stance Given) { return Given == Stance::Standing || Given == Stance::Crouched || Given == Stance::Prone; }

void InsistOnSound(const Order& Given) {
    Insist(detail::IsValidUtf8(Given.Text) && std::isfinite(Given.Weight) && IsKnown(Given.Posture));
    Insist(!Given.Place || std::abs(Given.Place->x) <= 100);
}

class Rules : public GameModeBase {
public:
    Rules() { DefaultPawnClass = ClassOf<Hero>(); }

private:
    void BeginPlay() override { GetWorld()->SpawnActor<Vault>(); }
};

} // namespace

const char* const YardMap = R"(GameMode = "Rules"
Actors = [{Class = "Crate", Name = "Rum", Properties = {Label = {Squad = [1, 2]}}}])";

void Order::Describe(StructFields<Order>& Fields) {
    Fields.Add("Text", &Order::Text)
        .Add("Weight", &Order::Weight)
        .Add("Posture", &Order::Posture)
        .Add("Place", &Order::Place, rep::Range{-100, 100}, rep::Step{0.01})
        .Add("Squad", &Order::Squad);
}

void Crate::OnRep_Label() { InsistOnSound(Label); }

void Hero::OnWalk() {
    ++Calls;
    Steps += 1;
    SetActorLocation({static_cast<float>(Steps % 10), 0, 0});
}

void Hero::OnLean(float Angle) {
    ++Calls;
    Insist(std::isfinite(Angle));
}

void Hero::OnPose(Stance Chosen) {
    ++Calls;
    Insist(IsKnown(Chosen));
}

void Hero::OnSay(const std::string& Text) {
    ++Calls;
    Insist(detail::IsValidUtf8(Text));
    Motto = Text;
    Scores.Set(std::string{detail::FirstCharacters(Text, 1)}, Calls);
}

void Hero::OnPlan(const std::vector<Order>& Orders) {
    ++Calls;
    for (const Order& Each : Orders) InsistOnSound(Each);
    if (Orders.empty()) return;
    GetWorld()->SpawnActor<Crate>()->Label = Orders.front();
    Brief(Orders.back());
}

void Hero::OnPoint(Ref<Actor> Any, Ref<Crate> Box) {
    ++Calls;
    Insist(!Cast<Vault>(Any.Get()) && !Cast<GameModeBase>(Any.Get()));
    Target = Any;
    Cheer(Any);
    if (Box) Box->Destroy();
}

void Hero::OnLoot() {
    ++Calls;
    Bag.Add(NewSubobject<Item>());
    if (Bag.Num() <= 2) return;
    Bag[0]->Destroy();
    Bag.RemoveAt(0);
}

void Hero::Throw() { throw std::runtime_error{"a private detail"}; }

void Hero::OnBrief(const Order& Given) {
    ++Calls;
    InsistOnSound(Given);
}

Game MakeGame() {
    Game Made{"Fort"};
    Made.Register<Item>("Item");
    Made.Register<Crate>("Crate");
    Made.Register<Vault>("Vault");
    Made.Register<Hero>("Hero");
    Made.Register<Rules>("Rules");
    Made.Settings.MaxPlayers = 0;
    Made.AddMap("Yard", YardMap);
    Made.AddMap("Keep", YardMap);
    return Made;
}

} // namespace troupe::fort
