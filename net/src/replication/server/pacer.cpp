#include "replication/server/pacer.h"

#include <algorithm>

namespace troupe::net {

namespace {

constexpr Seconds Burst{0.1};
constexpr Seconds MostDebt{1.0};
/// Calls ignore the budget, so a flood of them could shut state out for good.
constexpr Seconds LongestWait{1.0};
constexpr Seconds Patience{0.4};
constexpr double PacketOverhead = 20;

constexpr std::size_t UnlimitedBulkBytes = std::size_t{256} << 10U;
constexpr std::size_t SmallestBulkBytes = 2048;

} // namespace

Allowance Pacer::Begin(Seconds Now, std::size_t BytesPerSecond, const Connection& Link, bool BulkIsUnderway) {
    Rate = static_cast<double>(BytesPerSecond);
    Refill(Now);
    ShrinkIfStalled(Now, Link.GetRoundTrip());

    // A bulk is from one tick, so under a budget it is kept to what a quarter of a second can carry.
    const std::size_t BulkBytes =
        Rate == 0 ? UnlimitedBulkBytes : std::clamp(BytesPerSecond / 4, SmallestBulkBytes, UnlimitedBulkBytes);
    constexpr std::size_t FrameHeaderBytes = 24;
    Allowance Room;
    Room.Frame = ((static_cast<std::size_t>(Parts) * Connection::FramePartSize) - FrameHeaderBytes) * 8;
    Room.Budget = Rate == 0 ? SIZE_MAX : static_cast<std::size_t>(Share * (BulkIsUnderway ? 4 : 8));
    Room.Bulk = Link.GetUnsentBytes() < BulkBytes / 4 ? BulkBytes * 8 : 0;
    return Room;
}

void Pacer::Refill(Seconds Now) {
    const Seconds Elapsed = LastTick ? Now - *LastTick : Burst;
    LastTick = Now;
    Balance = std::clamp(Balance + (Rate * Elapsed.count()), -Rate * MostDebt.count(),
                         Rate * std::max(Burst, Elapsed).count());
    Share = Balance >= 1 ? Balance : (Now - LastTurn > LongestWait ? 2 : 0);
    if (Share > 0) LastTurn = Now;
}

void Pacer::ShrinkIfStalled(Seconds Now, Seconds RoundTrip) {
    if (!UnansweredSince || Now - *UnansweredSince < RoundTrip + Patience) return;
    Parts = std::max(FewestParts, Parts / 2);
    UnansweredSince.reset();
}

std::size_t Pacer::SpendOnFrame(std::size_t Size) {
    const std::size_t Count = (Size + Connection::FramePartSize - 1) / Connection::FramePartSize;
    if (static_cast<double>(Count) > FewestParts && !UnansweredSince) UnansweredSince = LastTick;
    Balance -= static_cast<double>(Size) + (PacketOverhead * static_cast<double>(Count));
    return Rate == 0 ? SIZE_MAX : static_cast<std::size_t>(std::max(Balance, Share / 2));
}

void Pacer::OnFrameAcknowledged() {
    Parts = std::min(MostParts, Parts + 0.25);
    UnansweredSince.reset();
}

} // namespace troupe::net
