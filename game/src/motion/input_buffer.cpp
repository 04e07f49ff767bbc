#include "motion/input_buffer.h"

#include <algorithm>
#include <cmath>

namespace troupe::detail {

namespace {

/// The inputs that are kept in hand, so that two packets in a row may be lost or late.
constexpr int Reserve = 2;
/// Beyond this many the buffer holds a backlog, and not just early arrivals.
constexpr std::size_t Backlog = Reserve + 3;
constexpr std::size_t MostWaiting = 512;
/// An honest clock may be a little fast.
constexpr double FastestClock = 1.01;
/// How much of a gap in its inputs a client may make up for.
constexpr Seconds LongestCatchUp{0.3};

} // namespace

InputBuffer::InputBuffer(InputNumber LastRun, Seconds Period)
    : TicksPerSecond{static_cast<int>(std::lround(Seconds{1} / Period))}, MostCredit{LongestCatchUp / Period},
      Newest{LastRun} {}

void InputBuffer::Add(Entry Next) {
    Newest = Next.Number;
    Waiting.push_back(std::move(Next));
    if (Waiting.size() > MostWaiting) Waiting.pop_front();
}

std::size_t InputBuffer::Plan(int Ticks) {
    Credit = std::min(Credit, MostCredit) + (Ticks * FastestClock);
    const auto Allowed = static_cast<std::size_t>(Credit);
    // What can never be made up would delay all that follows. The client is corrected instead.
    while (Waiting.size() > Allowed + Backlog) Waiting.pop_front();

    if (Waiting.empty()) Refilling = 0;
    if (Refilling && Waiting.size() <= Reserve && *Refilling < Reserve) {
        if (!Waiting.empty()) *Refilling += Ticks;
        return 0;
    }
    Refilling.reset();
    const std::size_t Due = std::min(Waiting.size(), static_cast<std::size_t>(Ticks));
    return std::min(Due + (HasSurplus(Waiting.size() - Due, Ticks) ? 1 : 0), Allowed);
}

/// Others see each extra step as a jolt, so a small surplus must last a second before it is worked off.
bool InputBuffer::HasSurplus(std::size_t Left, int Ticks) {
    TicksWithSurplus = Left > Reserve ? TicksWithSurplus + Ticks : 0;
    if (Left < Backlog && TicksWithSurplus < TicksPerSecond) return false;
    TicksWithSurplus = 0;
    return true;
}

InputBuffer::Entry InputBuffer::Take() {
    Entry Next = std::move(Waiting.front());
    Waiting.pop_front();
    Credit -= 1;
    return Next;
}

} // namespace troupe::detail
