#pragma once

#include <troupe/game/prediction.h>

#include <deque>
#include <optional>

namespace troupe::detail {

/// How many inputs `Later` comes after `Earlier`; negative if it comes before.
inline int InputsBetween(InputNumber Earlier, InputNumber Later) { return static_cast<std::int16_t>(Later - Earlier); }

/// A client's inputs on the server. It evens out their arrival, and lets no more through than time has passed for.
class InputBuffer {
public:
    struct Entry {
        InputNumber Number = 0;
        Box Input;
    };

    InputBuffer(InputNumber LastRun, Seconds Period);

    bool IsNew(InputNumber Number) const { return InputsBetween(Newest, Number) > 0; }
    void Add(Entry Next);

    /// How many inputs to Take, now that `Ticks` of the server's have passed.
    std::size_t Plan(int Ticks);
    Entry Take();

private:
    bool HasSurplus(std::size_t Left, int Ticks);

    int TicksPerSecond;
    double MostCredit;
    std::deque<Entry> Waiting;
    InputNumber Newest;
    double Credit = 0;               ///< The steps that the client is owed.
    std::optional<int> Refilling{0}; ///< After it ran dry, the ticks for which the first input has waited.
    int TicksWithSurplus = 0;
};

} // namespace troupe::detail
