#pragma once

#include "soak/history.h"
#include "soak/soak_game.h"
#include "soak/verdict.h"

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <vector>

namespace troupe::soak {

/// A call, as it was made.
struct Call {
    int Serial = 0;
    ObjectId Target = ObjectId::None;
    /// To a client, the tick that it was made in. To the server, the tick of the state that the caller had.
    TickNumber Tick = 0;
    const History* Past = nullptr;

    ObjectId Argument = ObjectId::None;
    bool ArgumentWasVisible = false;
    /// A PlayerState that returns is the same object under another id.
    Ref<const Object> LiveArgument{};
    std::set<ObjectId> LaterIds{};
    /// The target's actor, if that was spawned in the call's own tick.
    ObjectId NewHost = ObjectId::None;
    bool MayBeDropped = false;
};

/// Follows each call between the server and one client from its making to its running.
class CallCheck {
public:
    explicit CallCheck(const Reporter& InReport) : Report{InReport} {}

    void Expect(CallKind Kind, const Call& Made);
    void OnServersCall(CallKind Kind, const Subject& Target, int Serial, const Object* Argument);
    /// Ignores the calls of other clients, and of earlier connections.
    void OnClientsCall(CallKind Kind, const Object& Target, int Serial, const PlayerController* Caller);

    /// Call it once the tick is in the histories.
    void EndTick(const World& Server);
    /// The connection has ended, and with it every promise.
    void Reset();
    /// The match has settled, so no call is still to come.
    void Finish();

private:
    struct Lane {
        std::deque<Call> Reliable;
        std::map<int, Call> Unreliable;
        std::vector<Call> Skipped; ///< Reliable calls that a later one overtook, and that are yet to be judged.
        std::vector<int> Made;     ///< All serials, ascending.

        /// Takes out the call that has just run, if it was due.
        std::optional<Call> Take(bool IsReliable, int Serial);
        void SkipAll();
    };

    void CheckArgument(const Call& Made, const Object* Argument, TickNumber Frame) const;
    void JudgeSkipped();

    const Reporter& Report;
    Lane ToClient;
    Lane ToServer;
};

} // namespace troupe::soak
