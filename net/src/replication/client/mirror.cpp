#include "replication/client/mirror.h"

namespace troupe::net {

namespace {
std::size_t Weigh(const MirrorCell& Cell) {
    return sizeof(Cell) + (Cell.Value.GetLength() / 8) + (Cell.Targets.size() * 64);
}
} // namespace

const Mirror* MirrorTable::Find(ObjectId Id) const {
    const auto Found = Mirrors.find(Id);
    return Found == Mirrors.end() ? nullptr : &Found->second;
}

Mirror* MirrorTable::Find(ObjectId Id) { return const_cast<Mirror*>(std::as_const(*this).Find(Id)); }

Mirror& MirrorTable::Add(ObjectId Id) {
    Mirror& Added = Mirrors[Id];
    Added.Id = Added.Host = Id;
    return Added;
}

void MirrorTable::Erase(ObjectId Id) {
    Mirror* Gone = Find(Id);
    if (!Gone) return;
    for (const ObjectId Part : std::exchange(Gone->Parts, {})) Erase(Part);
    if (Mirror* Host = Find(Gone->Host)) Host->Parts.erase(Id);
    for (const auto& [Key, Old] : Gone->Cells) Unlink(Key, Old);
    Mirrors.erase(Id);
}

void MirrorTable::SetHost(Mirror& Part, ObjectId Host) {
    if (Part.Host == Host) return;
    if (Mirror* Old = Find(Part.Host)) Old->Parts.erase(Part.Id);
    Part.Host = Host;
    Mirrors.at(Host).Parts.insert(Part.Id);
}

MirrorCell* MirrorTable::FindCell(const CellKey& Key) {
    Mirror* Owner = Find(Key.Owner);
    if (!Owner) return nullptr;
    const auto Found = Owner->Cells.find(Key);
    return Found == Owner->Cells.end() ? nullptr : &Found->second;
}

MirrorCell* MirrorTable::SetCell(Mirror& Owner, const CellKey& Key, std::optional<MirrorCell> Value) {
    const auto Old = Owner.Cells.find(Key);
    if (Old == Owner.Cells.end() && !Value) return nullptr;
    if (Old != Owner.Cells.end()) {
        // The same bits name another static part once the object has moved to another actor.
        if (Value && Old->second.Value == Value->Value && Old->second.Targets == Value->Targets) return nullptr;
        Unlink(Key, Old->second);
    }
    Owner.Changed.insert(Key);
    if (!Value) {
        Owner.Cells.erase(Old);
        return nullptr;
    }
    CellWeight += Weigh(*Value);
    for (const ObjectId Target : Value->Targets) Referrers[Target].insert(Key);
    MirrorCell& Stored = Owner.Cells[Key];
    Stored.Value = std::move(Value->Value);
    Stored.Targets = std::move(Value->Targets);
    return &Stored;
}

void MirrorTable::Unlink(const CellKey& Key, const MirrorCell& Old) {
    CellWeight -= Weigh(Old);
    for (const ObjectId Target : Old.Targets) {
        const auto Found = Referrers.find(Target);
        if (Found == Referrers.end()) continue;
        Found->second.erase(Key);
        if (Found->second.empty()) Referrers.erase(Found);
    }
}

void MirrorTable::TouchReferrers(ObjectId Target) {
    const auto Found = Referrers.find(Target);
    if (Found == Referrers.end()) return;
    for (const CellKey& Key : Found->second) {
        Mirror& Referrer = Mirrors.at(Key.Owner);
        if (IsLeaving(Referrer)) continue;
        Referrer.Changed.insert(Key);
        Touched.insert(Key.Owner);
    }
}

bool MirrorTable::IsLeaving(const Mirror& Each) const { return Each.Leaves || Mirrors.at(Each.Host).Leaves; }

} // namespace troupe::net
