#include "replication/server/visibility.h"

#include "actors/lifecycle.h"
#include "objects/object_tree.h"
#include "replication/schema.h"

#include <algorithm>

namespace troupe::net {

using namespace detail;

namespace {

bool CanSeeActor(const Viewer& Player, const Actor& Live) {
    if (!IsOnTheNet(Live)) return false;
    if (std::ranges::any_of(Player.Essentials, [&](const Ref<Actor>& Each) { return Each.Get() == &Live; })) {
        return true;
    }
    const ActorState& State = ActorStateOf(Live);
    if (State.Extras && Player.Owner) {
        for (const auto& [Named, Visible] : State.Extras->VisibleTo) {
            if (Named.Resolve() == Player.Owner.Get()) return Visible;
        }
    }
    return (State.VisibleByDefault && !State.OnlyRelevantToOwner) || Standing{Player, Live}.Owns;
}

} // namespace

bool IsOnTheNet(const Actor& Live) {
    const ActorState& State = ActorStateOf(Live);
    return Live.GetIsReplicated() && State.Phase >= ActorPhase::Constructing && !State.OffTheNet;
}

Standing::Standing(const Viewer& Player, const Actor& Live)
    : Controller{Player.Owner.Get()}, Owns{Controller && Lifecycle::FindOwningPlayer(Live) == Controller},
      Autonomous{Owns && Lifecycle::IsAutonomous(Live)} {}

bool Standing::Admits(const Object& Part) const {
    if (!Part.GetIsReplicated() || !net::Admits(StateOf(Part).Audience, Owns, Autonomous)) return false;
    return !HasPolledCondition(Part) || (Controller && StateOf(Part).Extras->VisibleIf(*Controller));
}

bool Standing::Admits(const Object& Owner, const MemberInfo& Member) const {
    return net::Admits(Member.Audience, Owns, Autonomous) &&
           (!Member.VisibleIf || (Controller && Member.VisibleIf(Owner, *Controller)));
}

bool HasPolledCondition(const Object& Part) { return StateOf(Part).Extras && StateOf(Part).Extras->VisibleIf; }

bool HasPolledOuter(const Object& Part) {
    return HasPolledCondition(Part) || (Part.GetOuter() && HasPolledOuter(*Part.GetOuter()));
}

bool HasCondition(const Object& Part) { return StateOf(Part).Audience != rep::Everyone || HasPolledCondition(Part); }

bool CanSee(const Viewer& Player, const Object& Live) {
    const Actor& Host = *Live.GetActor();
    if (!CanSeeActor(Player, Host)) return false;
    if (&Live == &Host) return true;
    const Standing Stands{Player, Host};
    for (const Object* Part = &Live; Part != &Host; Part = Part->GetOuter()) {
        if (!Stands.Admits(*Part)) return false;
    }
    return true;
}

bool CanName(const Viewer& Player, const Object& Live, const Map& Loaded) {
    const Actor& Host = *Live.GetActor();
    if (&Live != &Host && StateOf(Live).StaticOrdinal == 0) return CanSee(Player, Live);
    const std::optional<std::uint32_t>& Placed = ActorStateOf(Host).Placement;
    const bool LoadedByClients = Placed && !Loaded.Actors[*Placed].Replicates && !Host.GetIsReplicated();
    return LoadedByClients || CanSeeActor(Player, Host);
}

} // namespace troupe::net
