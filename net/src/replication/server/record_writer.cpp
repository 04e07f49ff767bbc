#include "replication/format.h"
#include "replication/server/image.h"

#include <algorithm>

namespace troupe::net {

namespace {

/// Walks two images as one. A cell stands in both just after an object changed from shared to personal, or back.
class MergedCells {
public:
    struct Step {
        const Cell* Chosen = nullptr;
        TickNumber Stamp = 0;
    };

    MergedCells(std::span<const Cell> InLeft, std::span<const Cell> InRight) : Left{InLeft}, Right{InRight} {}

    Step Next() {
        if (Left.empty() && Right.empty()) return {};
        if (Right.empty() || (!Left.empty() && Left.front().Key < Right.front().Key)) return Take(Left);
        if (Left.empty() || Right.front().Key < Left.front().Key) return Take(Right);
        const Step First = Take(Left);
        const Step Second = Take(Right);
        const bool FirstWins = First.Chosen->Present || (!Second.Chosen->Present && First.Stamp > Second.Stamp);
        return {FirstWins ? First.Chosen : Second.Chosen, std::max(First.Stamp, Second.Stamp)};
    }

private:
    static Step Take(std::span<const Cell>& From) {
        const Cell& Taken = From.front();
        From = From.subspan(1);
        return {&Taken, Taken.Stamp};
    }

    std::span<const Cell> Left;
    std::span<const Cell> Right;
};

class RecordWriter {
public:
    RecordWriter(BitWriter& InShape, BitWriter& InPayload, ObjectId Host, TickNumber InBaseline, bool InMayDiffer)
        : Shape{InShape}, Payload{InPayload}, Baseline{InBaseline}, MayDiffer{InMayDiffer}, Previous{Host} {}

    void Add(const Cell& Each, TickNumber Stamp) {
        if (Each.Key.Owner != Current) NextObject(Each.Key.Owner);
        if (Each.Key.Field == HeaderField) {
            if (Stamp > Baseline) AddHeader(Each);
        } else if (InFull ? Each.Present : Stamp > Baseline) {
            AddCell(Each, Stamp);
        }
    }

    /// True if the record has a difference in it.
    bool Finish() {
        NextObject(ObjectId::None);
        Shape.WriteBool(false);
        return HasDifferences;
    }

private:
    void NextObject(ObjectId Next) {
        if (Open) Shape.WriteNumber(0);
        Current = Next;
        Open = InFull = false;
        Last = {};
    }

    void Introduce(bool WithHeader) {
        Shape.WriteBool(true);
        Shape.WriteSigned(Distance(Previous, Current));
        Shape.WriteBool(WithHeader);
        Previous = Current;
    }

    /// A header tells the client that the object is given in full. Its tombstone says whether it lives on unseen.
    void AddHeader(const Cell& Each) {
        Introduce(true);
        Shape.WriteBool(Each.Present);
        if (Each.Present) {
            Each.Value.WriteTo(Shape);
        } else {
            Shape.WriteBool(Each.LivesOn);
        }
        Open = InFull = Each.Present;
    }

    void AddCell(const Cell& Each, TickNumber Stamp) {
        if (!std::exchange(Open, true)) Introduce(false);
        Shape.WriteNumber(Each.Key.Field - Last.Field + 1);
        if (Each.Key.Element != 0) {
            Payload.WriteNumber(Each.Key.Element - (Each.Key.Field == Last.Field ? Last.Element : 0) - 1);
        }
        if (Each.SendsStamp) Payload.WriteNumber(Stamp, TickOrder);
        Shape.WriteBool(Each.Present);
        if (Each.Present) AddValue(Each);
        Last = Each.Key;
    }

    void AddValue(const Cell& Each) {
        const StepCounts* From = MayDiffer && !InFull ? Each.Recent.FindAt(Baseline) : nullptr;
        if (Each.Stepped) Shape.WriteBool(From != nullptr);
        if (!From) return Each.Value.WriteTo(Payload);
        WriteDifference(Shape, Payload, *From, Each.Recent.GetNewest(), Each.Codes, Each.Recent.CountAfter(Baseline));
        HasDifferences = true;
    }

    BitWriter& Shape;
    BitWriter& Payload;
    TickNumber Baseline;
    bool MayDiffer;
    ObjectId Previous;
    ObjectId Current = ObjectId::None;
    CellKey Last;
    bool Open = false;
    bool InFull = false;
    bool HasDifferences = false;
};

const Cell* FindHeader(std::span<const Cell> Cells, ObjectId Owner) {
    const auto Found = std::ranges::lower_bound(Cells, CellKey{Owner}, {}, &Cell::Key);
    return Found != Cells.end() && Found->Key == CellKey{Owner} ? &*Found : nullptr;
}

} // namespace

EncodedRecord RecordEncoder::Encode(ObjectId Host, std::span<const Cell> Shared, std::span<const Cell> Personal,
                                    TickNumber Baseline, Differences Use) {
    Shape.Clear();
    Payload.Clear();
    // The actor's header goes first, since its static parts are known by it and a moved-in part may have a lower id.
    const Cell* Own = FindHeader(Shared, Host);
    const bool Whole = Own && Own->Stamp > Baseline;
    Shape.WriteBool(Whole);
    if (Whole) Own->Value.WriteTo(Shape);

    RecordWriter Writer{Shape, Payload, Host, Whole ? NoBaseline : Baseline, Use == Differences::Allowed};
    MergedCells Cells{Shared, Personal};
    for (auto Step = Cells.Next(); Step.Chosen; Step = Cells.Next()) {
        if (Step.Chosen != Own && (Step.Chosen->Present || !Whole)) Writer.Add(*Step.Chosen, Step.Stamp);
    }
    const bool HasDifferences = Writer.Finish();
    return {{Bits{Shape}, HasDifferences ? Baseline : NoBaseline}, Bits{Payload}};
}

} // namespace troupe::net
