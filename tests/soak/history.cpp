#include "soak/history.h"

#include <algorithm>

namespace troupe::soak {

void History::Record(const PlayerController& Viewer) {
    const World& Home = *Viewer.GetWorld();
    const detail::Sight Player{Viewer};
    Initial.Follow(Player);

    Moment Now{View::Expected(Player, Initial), {}, {}, {}};
    const auto AddTie = [&Now](std::vector<Tie>& Ties, const Actor& From, const Object* To) {
        if (To && Now.Visible.Find(To->GetId())) Ties.push_back({From.GetId(), To->GetId()});
    };
    for (const detail::ObjectView& Each : Now.Visible.GetObjects()) {
        if (Each.Id != Each.Host) continue;
        const Actor& Seen = *Home.FindObject(Each.Id)->GetActor();
        if (Player.Owns(Seen)) Now.OwnedActors.push_back(Each.Id);
        if (const auto* Body = Cast<Pawn>(&Seen)) AddTie(Now.PlayerStates, Seen, Body->GetPlayerState());
        if (const auto& Extras = detail::ActorStateOf(Seen).Extras) {
            for (const auto& Partner : Extras->Partners) AddTie(Now.Partners, Seen, Partner.Resolve());
        }
    }

    if (Moments.empty()) {
        First = Home.GetServerTick();
    } else {
        RecordMoves(Moments.back().Visible, Now.Visible, Home.GetServerTick());
    }
    Moments.push_back(std::move(Now));
}

void History::RecordMoves(const View& Before, const View& After, TickNumber Tick) {
    for (const detail::ObjectView& Each : After.GetObjects()) {
        const detail::ObjectView* Earlier = Before.Find(Each.Id);
        if (Earlier && Earlier->Host != Each.Host) Moves.push_back({Tick, Earlier->Host, Each.Host});
    }
}

const Moment* History::At(TickNumber Tick) const {
    return Tick >= First && Tick - First < Moments.size() ? &Moments[Tick - First] : nullptr;
}

bool History::WasVisible(ObjectId Id, TickNumber From, TickNumber To) const {
    for (TickNumber Tick = From; Tick <= To; ++Tick) {
        const Moment* Then = At(Tick);
        if (!Then || !Then->Visible.Find(Id)) return false;
    }
    return true;
}

bool History::WasOwned(ObjectId Id, TickNumber From, TickNumber To) const {
    if (!WasVisible(Id, From, To)) return false;
    for (TickNumber Tick = From; Tick <= To; ++Tick) {
        const Moment& Then = *At(Tick);
        if (!std::ranges::binary_search(Then.OwnedActors, Then.Visible.Find(Id)->Host)) return false;
    }
    return true;
}

} // namespace troupe::soak
