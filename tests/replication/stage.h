#pragma once

#include "support/catch.h"

#include <troupe/testing.h>

#include <map>
#include <string>
#include <vector>

namespace stage {

using namespace troupe;
using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

/// Notes what happened to an object, in its own machine's log. Stage::Story reads it back.
template <class... Args>
void Tell(const Object& Teller, fmt::format_string<Args...> Format, Args&&... Values) {
    Teller.Log().Info("> {}", fmt::format(Format, std::forward<Args>(Values)...));
}

/// A subobject.
class Item : public Object {
public:
    Item();

    Replicated<int> Count{this, "Count", 32, rep::OnRep{&Item::OnRep_Count}};
    ServerRpc<int> Ask{this, "Ask", &Item::OnCall, rep::Reliable};
    ClientRpc<int> Answer{this, "Answer", &Item::OnCall, rep::Reliable};
    MulticastRpc<int> Shout{this, "Shout", &Item::OnCall, rep::Reliable};

private:
    void OnRep_Count(int Old);
    void OnCall(int Number);
};

/// A component.
class Lamp : public SceneComponent {
public:
    Lamp();

    Replicated<int> Power{this, "Power", 789, rep::OnRep{&Lamp::OnRep_Power}};
    ServerRpc<int> Ask{this, "Ask", &Lamp::OnCall, rep::Reliable};
    ClientRpc<int> Answer{this, "Answer", &Lamp::OnCall, rep::Reliable};
    MulticastRpc<int> Shout{this, "Shout", &Lamp::OnCall, rep::Reliable};

private:
    void OnRep_Power(int Old);
    void OnCall(int Number);
    void OnRegister() override;
    void InitializeComponent() override;
    void BeginPlay() override;
    void EndPlay(EndPlayReason Reason) override;
    void UninitializeComponent() override;
    void OnUnregister() override;
    void OnComponentDestroyed() override;
};

/// An actor that tells of its hooks, notifies and calls under its label.
class Unit : public Actor {
public:
    Unit();

    Replicated<std::string> Label{this, "Label"};
    Replicated<int> Health{this, "Health", 100, rep::OnRep{&Unit::OnRep_Health}};
    Replicated<Ref<Unit>> Target{this, "Target", rep::OnRep{&Unit::OnRep_Target}};
    Replicated<std::string> Secret{this, "Secret", "none", rep::OwnerOnly};
    ReplicatedArray<Ref<Item>> Bag{this, "Bag"};
    Replicated<std::vector<std::uint8_t>> Blob{this, "Blob"};

    ServerRpc<int> Ask{this, "Ask", &Unit::OnCall, rep::Reliable};
    ClientRpc<int> Answer{this, "Answer", &Unit::OnCall, rep::Reliable};
    MulticastRpc<int> Shout{this, "Shout", &Unit::OnCall, rep::Reliable};
    MulticastRpc<Ref<Unit>> Point{this, "Point", &Unit::OnPoint, rep::Reliable};

protected:
    void BeginPlay() override;
    void EndPlay(EndPlayReason Reason) override;

private:
    void OnRep_Health(int Old);
    void OnRep_Target();
    void OnCall(int Number);
    void OnPoint(const Ref<Unit>& Other);
    void OnGainedOwnership() override;
    void OnLostOwnership() override;
    void OnSubobjectCreatedFromReplication(Object& Part) override;
    void OnSubobjectDestroyFromReplication(Object& Part) override;
    void TornOff() override;
};

/// A unit with a static component.
class Tower : public Unit {
public:
    Tower() { Beacon->SetupAttachment(GetRootComponent()); }

    Ref<Lamp> Beacon = CreateDefaultSubobject<Lamp>("Beacon");
};

/// A player's pawn.
class Runner : public Pawn {
public:
    Replicated<int> Steps{this, "Steps"};
};

/// A game with the classes above.
Game MakeGame();

/// The same, with one more class.
template <class T>
Game MakeGameWith(std::string Name) {
    Game Made = MakeGame();
    Made.Register<T>(std::move(Name));
    return Made;
}

/// A link that delays, loses, repeats and reorders packets.
TestOptions BadLink(std::uint64_t Seed = 1);
/// Repeats the test: on a perfect link, and on bad ones.
TestOptions AnyLink();
/// The same options with a budget for each client.
TestOptions WithBudget(TestOptions Options, std::size_t BytesPerSecond);

/// Bytes that do not compress.
std::vector<std::uint8_t> Noise(std::size_t Size, std::uint64_t Seed = 1);
/// The lines that contain `Text`.
Lines Only(Lines All, std::string_view Text);

/// A match in which Red and Blue are playing.
class Stage {
public:
    explicit Stage(const TestOptions& Options = {}, Game Played = MakeGame(), std::string_view Map = {});

    /// Requires that all peers come to agree, with no warning that TakeWarnings has not taken.
    void Settle();
    /// Settles, and forgets what has been told so far.
    void SettleQuietly();
    TestClient& Join(const std::string& Name);

    /// What objects on that machine have told since the last call.
    Lines Story(const TestClient& Client) { return Story(Client.GetName()); }
    Lines Story(const std::string& Peer);
    Lines TakeWarnings();

    template <class T = Unit>
    T* Spawn(const std::string& Label = {}, const TestClient* Owner = nullptr) {
        return Match.Server().SpawnActor<T>({}, [&](T& New) {
            if constexpr (std::is_base_of_v<Unit, T>) New.Label = Label;
            if (Owner) New.SetOwner(Owner->GetServerController());
        });
    }
    /// Gives the client a Runner to possess.
    Runner* SpawnPawn(const TestClient& Client);

    /// What is sent to Red in the tick of `Change` and until all is acknowledged.
    std::size_t BytesFor(const std::function<void()>& Change);

    TestMatch Match;
    TestClient& Red;
    TestClient& Blue;

private:
    std::map<std::string, std::size_t> LinesRead;
    std::size_t WarningsTaken = 0;
};

/// The client's copy, which it must have.
template <class Handle>
auto& On(const TestClient& Client, const Handle& Original) {
    auto* Copy = Client.Replica(Original);
    if (!Copy) throw std::runtime_error{Client.GetName() + " has no copy of " + Original->GetPath()};
    return *Copy;
}

/// Records the packets to one client.
class Wiretap {
public:
    explicit Wiretap(TestClient& Client);

    /// Whether the text is in any packet, at any bit.
    bool Heard(std::string_view Text) const;

    std::vector<std::vector<std::byte>> Packets;

private:
    Subscription Listening;
};

} // namespace stage
