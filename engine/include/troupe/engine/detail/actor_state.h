#pragma once

#include <troupe/engine/detail/object_state.h>
#include <troupe/engine/timers.h>

#include <cstdint>
#include <memory>
#include <optional>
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
    std::vector<AnyRef> Partners;
    TimerHandle LifeSpan;
};

struct ActorState {
    ActorPhase Phase = ActorPhase::Created;
    PlayerKind Player = PlayerKind::None;
    bool OwesEndPlay = false;
    bool DestroyRequested = false;
    bool Restructured = false; ///< Its parts, or who may see them, changed since the last frame.
    bool OffTheNet = false;    ///< Torn off, or past its last replicated state.
    bool TornOff = false;
    bool VisibleByDefault = true;
    bool OnlyRelevantToOwner = false;
    bool KnownLocallyOwned = false;
    std::uint32_t ListIndex = 0;
    std::optional<std::uint32_t> Placement; ///< Its index in the map.
    TickNumber RecordTick = 0;              ///< On a client, the tick of the last state that arrived for it.
    std::unique_ptr<ActorExtras> Extras;

    ActorExtras& EnsureExtras() { return *(Extras ? Extras : Extras = std::make_unique<ActorExtras>()); }
};

inline ActorState& ActorStateOf(Actor& Target);
inline const ActorState& ActorStateOf(const Actor& Target);

} // namespace troupe::detail
