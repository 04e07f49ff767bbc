#pragma once

#include "replication/server/frame_plan.h"

namespace troupe::net {

/// Decides how much one client may be sent: by its byte budget, and by how large a frame gets through its link.
class Pacer {
public:
    /// Starts a tick. `BytesPerSecond` is 0 for no limit.
    Allowance Begin(Seconds Now, std::size_t BytesPerSecond, const Connection& Link, bool BulkIsUnderway);
    /// Charges the frame, and returns what messages may take.
    std::size_t SpendOnFrame(std::size_t Size);
    void SpendOnMessages(std::size_t Size) { Balance -= static_cast<double>(Size); }
    void OnFrameAcknowledged();

private:
    void Refill(Seconds Now);
    void ShrinkIfStalled(Seconds Now, Seconds RoundTrip);

    // A frame of N parts survives a loss of P with (1 - P)^N, so the limit shrinks while none gets through.
    static constexpr double MostParts = 8;
    static constexpr double FewestParts = 2;

    double Rate = 0;
    double Balance = 0;
    double Share = 0; ///< What this tick may spend.
    double Parts = MostParts;
    std::optional<Seconds> LastTick;
    Seconds LastTurn{0};
    std::optional<Seconds> UnansweredSince;
};

} // namespace troupe::net
