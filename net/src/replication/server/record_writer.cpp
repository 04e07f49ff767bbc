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
    RecordWriter(BitWriter& InOut, ObjectId Host, TickNumber InBaseline)
        : Out{InOut}, Baseline{InBaseline}, Previous{Host} {}

    void Add(const Cell& Each, TickNumber Stamp) {
        if (Each.Key.Owner != Current) NextObject(Each.Key.Owner);
        if (Each.Key.Field == HeaderField) {
            if (Stamp > Baseline) AddHeader(Each);
        } else if (InFull ? Each.Present : Stamp > Baseline) {
            AddValue(Each, Stamp);
        }
    }

    void Finish() {
        NextObject(ObjectId::None);
        Out.WriteBool(false);
    }

private:
    void NextObject(ObjectId Next) {
        if (Open) Out.WriteNumber(0);
        Current = Next;
        Open = InFull = false;
        Last = {};
    }

    void Introduce(bool WithHeader) {
        Out.WriteBool(true);
        Out.WriteSigned(Distance(Previous, Current));
        Out.WriteBool(WithHeader);
        Previous = Current;
    }

    /// A header tells the client that the object is given in full. Its tombstone says whether it lives on unseen.
    void AddHeader(const Cell& Each) {
        Introduce(true);
        Out.WriteBool(Each.Present);
        if (Each.Present) {
            Each.Value.WriteTo(Out);
        } else {
            Out.WriteBool(Each.LivesOn);
        }
        Open = InFull = Each.Present;
    }

    void AddValue(const Cell& Each, TickNumber Stamp) {
        if (!std::exchange(Open, true)) Introduce(false);
        Out.WriteNumber(Each.Key.Field - Last.Field + 1);
        if (Each.Key.Element != 0) {
            Out.WriteNumber(Each.Key.Element - (Each.Key.Field == Last.Field ? Last.Element : 0) - 1);
        }
        if (Each.SendsStamp) Out.WriteNumber(Stamp, TickOrder);
        Out.WriteBool(Each.Present);
        Each.Value.WriteTo(Out);
        Last = Each.Key;
    }

    BitWriter& Out;
    TickNumber Baseline;
    ObjectId Previous;
    ObjectId Current = ObjectId::None;
    CellKey Last;
    bool Open = false;
    bool InFull = false;
};

const Cell* FindHeader(std::span<const Cell> Cells, ObjectId Owner) {
    const auto Found = std::ranges::lower_bound(Cells, CellKey{Owner}, {}, &Cell::Key);
    return Found != Cells.end() && Found->Key == CellKey{Owner} ? &*Found : nullptr;
}

} // namespace

void WriteRecord(BitWriter& Out, ObjectId Host, std::span<const Cell> Shared, std::span<const Cell> Personal,
                 TickNumber Baseline) {
    // The actor's header goes first, since its static parts are known by it and a moved-in part may have a lower id.
    const Cell* Own = FindHeader(Shared, Host);
    const bool Whole = Own && Own->Stamp > Baseline;
    Out.WriteBool(Whole);
    if (Whole) Own->Value.WriteTo(Out);

    RecordWriter Writer{Out, Host, Whole ? NoBaseline : Baseline};
    MergedCells Cells{Shared, Personal};
    for (auto Step = Cells.Next(); Step.Chosen; Step = Cells.Next()) {
        if (Step.Chosen != Own && (Step.Chosen->Present || !Whole)) Writer.Add(*Step.Chosen, Step.Stamp);
    }
    Writer.Finish();
}

} // namespace troupe::net
