#pragma once

#include "world/net_sink.h"
#include "world/object_index.h"
#include "world/tick_scheduler.h"

#include <troupe/engine/world.h>

#include <memory>
#include <unordered_map>
#include <vector>

namespace troupe::detail {

/// What the authority changed since the sink last looked. It is kept only on a server with a sink, which empties it
/// and clears the flags that prevent repeats: ObjectState::InJournal, WrittenMembers and ActorState::Restructured.
struct Journal {
    /// Objects of which a replicated property was written.
    std::vector<Ref<Object>> Written;
    /// Actors that finished construction, gained, lost or moved a part, or changed in who may see or owns any of it.
    std::vector<Ref<Actor>> Restructured;
};

struct PendingNotify {
    Ref<Object> Target;
    std::size_t Index = 0;
    Box Old;
    bool EvenIfEqual = false;
    bool HadTarget = false; ///< `Old` is a Ref that was set, even if it reads null by now.
};

/// Whatever drives a world, so that a higher layer can find its way back from an actor.
class WorldOwner {
public:
    WorldOwner() = default;
    WorldOwner(const WorldOwner&) = delete;
    WorldOwner& operator=(const WorldOwner&) = delete;
    virtual ~WorldOwner() = default;
};

/// One run of a predicted step. It decides what a client may write, and which RPCs go out.
struct PredictedStep {
    enum class Kind : std::uint8_t {
        Local,  ///< On the authority, for input of its own.
        Remote, ///< On the server, for a client's input.
        First,  ///< On that client.
        Replay, ///< On that client, once more or on trial.
    };

    Kind Run = Kind::Local;
    std::function<bool(const Object&, const MemberInfo&)> Covers;
};

struct WorldState {
    /// A client numbers its own objects from here, far from the server's ids.
    static constexpr std::uint64_t FirstLocalId = std::uint64_t{1} << 62U;

    explicit WorldState(ClassRegistry InClasses) : Classes{std::move(InClasses)} {}

    ClassRegistry Classes;
    NetMode Mode = NetMode::Standalone;
    Logger Log;
    Random Dice{1};
    std::string MapName;
    WorldOwner* Owner = nullptr;
    NetSink* Sink = nullptr;
    const PredictedStep* Step = nullptr; ///< The one that is running.
    Box Motion;                          ///< What the game layer keeps for interpolation and prediction.
    std::size_t TimedActors = 0;         ///< While any actor is interpolated, every frame says when it was made.

    Seconds Time{0};
    TickNumber ServerTick = 0;
    TickNumber CompleteTick = 0; ///< On a client, the last frame that held nothing back.
    std::uint64_t NextId = 1;
    bool BegunPlay = false;
    bool Ticking = false;
    bool TearingDown = false;

    std::unordered_map<const Class*, std::vector<std::unique_ptr<Actor>>> ActorsByClass;
    ObjectIndex Objects;
    std::vector<std::unique_ptr<Object>> Graveyard;

    Journal Changes;
    std::vector<PendingNotify> Notifies;
    TickScheduler Ticks;
    TimerManager Timers;
};

/// Whether a server may use this id, far below those that a client gives its own objects.
inline bool IsServerId(ObjectId Id) { return Id != ObjectId::None && ToNumber(Id) < WorldState::FirstLocalId / 2; }

} // namespace troupe::detail
