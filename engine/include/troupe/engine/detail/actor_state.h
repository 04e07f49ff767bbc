#pragma once

#include <troupe/engine/detail/object_state.h>
#include <troupe/engine/timers.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace troupe::detail {

enum class ActorPhase : std::uint8_t {
    Created,
    Registered,
    Constructing,
    Initializing,
    Initialized,
    BeginningPlay,
    Playing,
    Ended,
};

/// Whose player an actor stands for. Only PlayerControllers have one, and what they own is that player's.
enum class PlayerKind : std::uint8_t { None, Local, Remote };

/// Points of the lifecycle at which framework classes act, so that a game's hooks need no base call.
enum class FrameworkEvent : std::uint8_t { PreInitialize, Tick, Destroyed };

/// What few actors need.
struct ActorExtras {
    BackLinks Owned;
    std::vector<std::pair<AnyRef, bool>> VisibleTo;
    std::vector<std::string> Groups; ///< Sorted.
    std::function<bool(const Actor& Viewer)> RelevancyRule;
    std::vector<AnyRef> Partners;
    std::vector<std::uint16_t> DestroyedParts; ///< The ordinals of static parts that replicated until their end.
    TimerHandle LifeSpan;
    float NetPriority = 1;
    float NetUpdateFrequency = 0;
    bool UpdateForced = false;
};

struct ActorState {
    static constexpr std::uint32_t NoSlot = UINT32_MAX;

    ActorPhase Phase = ActorPhase::Created;
    PlayerKind Player = PlayerKind::None;
    bool OwesEndPlay : 1 = false;
    bool DestroyRequested : 1 = false;
    bool Restructured : 1 = false; ///< Its parts, or who may see them, changed since the last frame.
    bool OffTheNet : 1 = false;    ///< Torn off, or past its last replicated state.
    bool TornOff : 1 = false;
    bool VisibleByDefault : 1 = true;
    bool OnlyRelevantToOwner : 1 = false;
    bool AlwaysRelevant : 1 = false;
    bool UsesOwnerRelevancy : 1 = false;
    bool KnownLocallyOwned : 1 = false;
    float CullDistance = 150;
    std::uint32_t ListIndex = 0;
    std::uint32_t NetSlot = NoSlot;         ///< Its place in the tables of the server's sink.
    std::optional<std::uint32_t> Placement; ///< Its index in the map.
    TickNumber RecordTick = 0;              ///< On a client, the tick of the last state that arrived for it.
    std::unique_ptr<ActorExtras> Extras;

    ActorExtras& EnsureExtras() { return *(Extras ? Extras : Extras = std::make_unique<ActorExtras>()); }
};

inline ActorState& ActorStateOf(Actor& Target);
inline const ActorState& ActorStateOf(const Actor& Target);

} // namespace troupe::detail
