#pragma once

#include "replication/server/image.h"

namespace troupe::net {

/// The two images that make up what one client may see of an actor.
struct ActorCells {
    ObjectId Host = ObjectId::None;
    std::span<const Cell> Shared;
    std::span<const Cell> Personal;
};

/// Encodes what changed in an actor after a baseline. That is right from the state of any tick since, because a cell
/// that was touched is sent even if it is back to what it was.
class RecordWriter {
public:
    struct CellCost {
        CellKey Key;
        std::size_t Length = 0;
    };

    /// Fills in the results below, for a list of updates in the frame of `Tick`.
    void Write(const ActorCells& Cells, const Basis& Held, TickNumber Tick);
    /// A record that stands alone: it has no differences, and its texts are in its payload.
    Bits WriteAlone(const ActorCells& Cells, TickNumber Baseline);

    /// Which cells it has and how they are coded. Actors that change alike have the same shape.
    BitWriter Shape;
    BitWriter Payload;
    /// Whole bytes for each, and apart from the rest, so that a compressor finds what they have in common.
    BitWriter Texts;
    bool HasDifferences = false;
    bool IsWhole = false;

    bool KeepsCosts = false;
    std::vector<CellCost> Costs;

private:
    class Pass;
};

} // namespace troupe::net
