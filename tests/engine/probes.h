#pragma once

#include <troupe/engine/world.h>

#include <array>
#include <functional>
#include <map>
#include <string>
#include <vector>

/// Classes that log each hook as `Label.Hook`, so that a test can read the order of calls on any machine.
namespace probes {

using namespace troupe;
using Lines = std::vector<std::string>;

inline std::string WithReason(std::string_view Hook, EndPlayReason Reason) {
    constexpr std::array Names{"Destroyed", "LevelTransition", "RemovedFromWorld", "OutOfRelevancy", "Quit"};
    return fmt::format("{}({})", Hook, Names.at(static_cast<std::size_t>(Reason)));
}

template <class Base>
class Recording : public Base {
public:
    Replicated<std::string> Label{this, "Label"};
    /// What to do, once, inside a hook.
    std::map<std::string, std::function<void()>, std::less<>> In;

protected:
    void Record(std::string_view Hook) {
        this->Log().Info("{}.{}", Label->empty() ? this->GetName() : *Label, Hook);
        if (const auto Found = In.find(Hook.substr(0, Hook.find('('))); Found != In.end()) In.extract(Found).mapped()();
    }
};

class Part : public Recording<SceneComponent> {
public:
    Part() { WantsInitializeComponent = true; }
    Seconds LastDelta{0};

protected:
    void OnRegister() override { Record("OnRegister"); }
    void OnActivated() override { Record("OnActivated"); }
    void InitializeComponent() override { Record("Initialize"); }
    void BeginPlay() override { Record("BeginPlay"); }
    void TickComponent(Seconds Delta) override {
        LastDelta = Delta;
        Record("Tick");
    }
    void OnDeactivated() override { Record("OnDeactivated"); }
    void EndPlay(EndPlayReason Reason) override { Record(WithReason("EndPlay", Reason)); }
    void UninitializeComponent() override { Record("Uninitialize"); }
    void OnUnregister() override { Record("OnUnregister"); }
    void OnComponentDestroyed() override { Record("OnComponentDestroyed"); }
};

class Probe : public Recording<Actor> {
public:
    Replicated<int> Level{this, "Level", rep::OnRep{&Probe::OnRep_Level}};
    Replicated<Ref<Probe>> Friend{this, "Friend"};
    Seconds LastDelta{0};

    void OnRep_Level(int Old) { Record(fmt::format("OnRep({} to {})", Old, Level)); }

protected:
    void PostLoad() override { Record("PostLoad"); }
    void PostActorCreated() override { Record("PostActorCreated"); }
    void OnConstruction() override { Record("OnConstruction"); }
    void PreInitializeComponents() override { Record("PreInitialize"); }
    void PostInitializeComponents() override { Record("PostInitialize"); }
    void PostNetInit() override { Record("PostNetInit"); }
    void BeginPlay() override { Record("BeginPlay"); }
    void Tick(Seconds Delta) override {
        LastDelta = Delta;
        Record("Tick");
    }
    void EndPlay(EndPlayReason Reason) override { Record(WithReason("EndPlay", Reason)); }
    void OnGainedOwnership() override { Record("OnGainedOwnership"); }
    void OnLostOwnership() override { Record("OnLostOwnership"); }
    void OnSubobjectCreatedFromReplication(Object& /*Subobject*/) override { Record("OnSubobjectCreated"); }
    void OnSubobjectDestroyFromReplication(Object& /*Subobject*/) override { Record("OnSubobjectDestroy"); }
    void TornOff() override { Record("TornOff"); }
};

/// A probe with a static component.
class Rig : public Probe {
public:
    Rig() { Arm->SetupAttachment(GetRootComponent()); }
    Ref<Part> Arm = CreateDefaultSubobject<Part>("Arm");
};

/// Registers the probes with a ClassRegistry or a Game.
template <class Registry>
void RegisterProbes(Registry& Target) {
    Target.template Register<Part>("Part");
    Target.template Register<Probe>("Probe");
    Target.template Register<Rig>("Rig");
}

template <class T = Probe>
T* Spawn(World& Home, const std::string& Label, const std::type_identity_t<std::function<void(T&)>>& Init = {}) {
    return Home.SpawnActor<T>({}, [&](T& New) {
        New.Label = Label;
        if (Init) Init(New);
    });
}

inline Part* AddPart(Actor& Host, const std::string& Label, const std::function<void(Part&)>& Init = {}) {
    return Host.AddComponent<Part>([&](Part& New) {
        New.Label = Label;
        if (Init) Init(New);
    });
}

} // namespace probes
