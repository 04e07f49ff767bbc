#pragma once

#include "replication/record.h"
#include "replication/trail.h"

#include <span>
#include <vector>

namespace troupe::net {

struct Cell {
    CellKey Key;
    TickNumber Stamp = 0;      ///< The tick in which it last changed.
    std::uint32_t Version = 0; ///< Of the element that it was made from.
    bool Present = false;      ///< If not, it is a tombstone: the value went back to its default, or is gone.
    bool Stepped = false;      ///< Its field may be sent as a difference.
    bool SendsStamp = false;   ///< For a notify that runs even if the value is the same.
    bool LivesOn = false;      ///< For a header's tombstone: the object was not destroyed.
    bool Kept = false;         ///< Marks it for the next Sweep.
    LaneCodes Codes{};
    Bits Value;
    Trail Recent; ///< Only a shared, stepped field that has changed has one.
};

/// The encoded state of an actor and its parts, with the tick of each change. What holds its default has no cell.
/// Every kind of state comes down to this one form, so the encoder knows nothing of types, conditions or Refs.
class Image {
public:
    /// Tombstones too.
    Cell* Find(const CellKey& Key);
    const Cell* Find(const CellKey& Key) const;
    bool HasAny(ObjectId Owner, FieldIndex First, FieldIndex End) const;

    /// Stamps the cell only if that changes it.
    Cell& Set(const CellKey& Key, Bits Value, TickNumber Now);
    void Clear(const CellKey& Key, TickNumber Now);
    /// Clears the cells of these fields that are not marked as Kept, and takes the marks off.
    void Sweep(ObjectId Owner, FieldIndex First, FieldIndex End, TickNumber Now);
    /// Drops all cells but the header of each object that is not in the sorted list.
    void KeepOnly(std::span<const ObjectId> Owners);

    bool IsWorthPruning() const { return Tombstones > 16 + (2 * TombstonesAfterPruning); }
    /// Drops the tombstones that every client is known to have.
    void Prune(TickNumber Horizon);

    std::span<const Cell> GetCells() const { return Cells; }
    /// Counts changes, so that a caller can tell whether an update made any.
    std::uint64_t GetRevision() const { return Revision; }
    TickNumber GetLastChange() const { return LastChange; }
    TickNumber GetLastHeaderChange() const { return LastHeaderChange; }

private:
    std::size_t LowerBound(const CellKey& Key) const;
    void Bury(Cell& Target, TickNumber Now);
    void Touch(Cell& Target, TickNumber Now);

    std::vector<Cell> Cells; ///< Sorted by key.
    std::uint64_t Revision = 0;
    TickNumber LastChange = 0;
    TickNumber LastHeaderChange = 0;
    std::uint32_t Tombstones = 0;
    std::uint32_t TombstonesAfterPruning = 0;
};

/// Encodes what changed after `Baseline` in the union of two images of `Host`. That is right from the state of any tick
/// since, because a cell that was touched is sent even if it is back to what it was.
class RecordEncoder {
public:
    enum class Differences : std::uint8_t { Allowed, None };

    EncodedRecord Encode(ObjectId Host, std::span<const Cell> Shared, std::span<const Cell> Personal,
                         TickNumber Baseline, Differences Use);

private:
    BitWriter Shape;
    BitWriter Payload;
};

} // namespace troupe::net
