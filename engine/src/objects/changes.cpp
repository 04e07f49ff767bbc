#include "objects/changes.h"

#include "objects/object_tree.h"
#include "world/world_state.h"

namespace troupe::detail {

namespace {

WorldState* FindNetworkedWorld(const Object& Part) {
    if (!Part.GetWorld() || !IsAlive(*Part.GetActor())) return nullptr;
    WorldState& Home = StateOf(*Part.GetWorld());
    return Home.Sink ? &Home : nullptr;
}

} // namespace

bool Refuse(Object& Target, std::string_view Problem) {
    if (StateOf(Target).Described) {
        Target.Log().Error("{}: {}", Target.GetPath(), Problem);
    } else if (std::string& Mistake = EnsureExtras(Target).Mistake; Mistake.empty()) {
        Mistake = Problem;
    }
    return false;
}

bool MayChange(Object& Target, std::string_view What) {
    return !StateOf(Target).IsReplica ||
           Refuse(Target, fmt::format("{} refused, because it belongs to the server; ask by a Server RPC", What));
}

void BeforeNarrowing(Object& Part) {
    if (const WorldState* Home = FindNetworkedWorld(Part)) Home->Sink->BeforeNarrowing(*Part.GetActor());
}

void NoteRestructured(Object& Part) {
    WorldState* Home = FindNetworkedWorld(Part);
    if (!Home || Home->Mode == NetMode::Client) return;
    ActorState& Host = ActorStateOf(*Part.GetActor());
    if (Host.Phase < ActorPhase::Constructing || Host.Restructured) return;
    Host.Restructured = true;
    Home->Changes.Restructured.emplace_back(Part.GetActor());
}

} // namespace troupe::detail
