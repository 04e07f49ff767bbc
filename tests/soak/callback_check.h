#pragma once

#include "soak/history.h"
#include "soak/soak_game.h"
#include "soak/verdict.h"

#include <optional>
#include <tuple>
#include <vector>

namespace troupe::soak {

/// Checks what a client's callbacks find: finished state, the old values, their order and a player who is ready.
class CallbackCheck {
public:
    explicit CallbackCheck(const Reporter& InReport) : Report{InReport} {}

    /// Any callback. The first of a frame must find what the end of that frame finds.
    void OnCallback(const World& Client);
    void OnCountNotify(const Subject& Target, int Old);
    void OnCall(const World& Client);
    void OnBeginPlay(const Actor& Target);
    void OnEndPlay(const Actor& Target);
    void EndFrame(const World& Client, const View& Held);
    /// Forgets a world that is gone.
    void Reset();

private:
    using Place = std::tuple<ObjectId, bool, ObjectId>;

    void CheckNotified(const Object& Any, std::string_view When) const;
    void CompareWithFirstCallback(const View& Held) const;

    const Reporter& Report;
    std::optional<View> AtFirstCallback;
    TickNumber FirstCallbackTick = 0;
    Place LastNotified{};
    std::vector<ObjectId> ActorsBefore;
};

} // namespace troupe::soak
