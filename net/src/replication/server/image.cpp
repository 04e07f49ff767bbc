#include "replication/server/image.h"

#include <algorithm>

namespace troupe::net {

std::size_t Image::LowerBound(const CellKey& Key) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(Cells, Key, {}, &Cell::Key) - Cells.begin());
}

const Cell* Image::Find(const CellKey& Key) const {
    const std::size_t Index = LowerBound(Key);
    return Index < Cells.size() && Cells[Index].Key == Key ? &Cells[Index] : nullptr;
}

Cell* Image::Find(const CellKey& Key) { return const_cast<Cell*>(std::as_const(*this).Find(Key)); }

bool Image::HasAny(ObjectId Owner, FieldIndex First, FieldIndex End) const {
    for (std::size_t Index = LowerBound({Owner, First}); Index < Cells.size(); ++Index) {
        if (Cells[Index].Key >= CellKey{Owner, End}) break;
        if (Cells[Index].Present) return true;
    }
    return false;
}

Cell& Image::Set(const CellKey& Key, Bits Value, TickNumber Now) {
    const std::size_t Index = LowerBound(Key);
    if (Index == Cells.size() || Cells[Index].Key != Key) {
        Cells.emplace(Cells.begin() + static_cast<std::ptrdiff_t>(Index))->Key = Key;
    } else if (!Cells[Index].Present) {
        --Tombstones;
    } else if (Cells[Index].Value == Value) {
        return Cells[Index];
    }
    Cell& Target = Cells[Index];
    Target.Present = true;
    Target.Value = std::move(Value);
    Touch(Target, Now);
    return Target;
}

void Image::Clear(const CellKey& Key, TickNumber Now) {
    if (Cell* Target = Find(Key)) Bury(*Target, Now);
}

void Image::Sweep(ObjectId Owner, FieldIndex First, FieldIndex End, TickNumber Now) {
    for (std::size_t Index = LowerBound({Owner, First}); Index < Cells.size(); ++Index) {
        if (Cells[Index].Key >= CellKey{Owner, End}) break;
        if (!std::exchange(Cells[Index].Kept, false)) Bury(Cells[Index], Now);
    }
}

void Image::KeepOnly(std::span<const ObjectId> Owners) {
    std::erase_if(Cells, [&](const Cell& Each) {
        const bool Drop = Each.Key.Field != HeaderField && !std::ranges::binary_search(Owners, Each.Key.Owner);
        if (Drop && !Each.Present) --Tombstones;
        return Drop;
    });
}

void Image::Prune(TickNumber Horizon) {
    if (Tombstones == 0) return;
    Tombstones -= static_cast<std::uint32_t>(
        std::erase_if(Cells, [Horizon](const Cell& Each) { return !Each.Present && Each.Stamp <= Horizon; }));
    TombstonesAfterPruning = Tombstones;
}

void Image::Bury(Cell& Target, TickNumber Now) {
    if (!Target.Present) return;
    Target.Present = false;
    Target.Value = {};
    Target.Recent = {};
    ++Tombstones;
    Touch(Target, Now);
}

void Image::Touch(Cell& Target, TickNumber Now) {
    Target.Stamp = LastChange = Now;
    if (Target.Key.Field == HeaderField) LastHeaderChange = Now;
    ++Revision;
}

} // namespace troupe::net
