#include "objects/object_tree.h"

#include <algorithm>
#include <unordered_set>

namespace troupe::detail {

namespace {

constexpr std::size_t InlineBits = 64;

constexpr std::uint64_t Bit(std::size_t Index) { return std::uint64_t{1} << Index; }

} // namespace

AnyRef::AnyRef(const Object* Target) : Shared{Target ? StateOf(*Target).Self.Shared : nullptr} { Hold(); }

AnyRef AnyRef::Anchoring(Object& Target) {
    AnyRef First;
    First.Shared = std::make_unique<Anchor>(Anchor{&Target, 1}).release();
    return First;
}

void AnyRef::Release() {
    if (--Shared->Holders == 0) std::default_delete<Anchor>{}(Shared);
}

bool MemberSet::Insert(std::size_t Index) {
    if (Contains(Index)) return false;
    if (Index < InlineBits) {
        First |= Bit(Index);
        return true;
    }
    if (!Rest) Rest = std::make_unique<std::vector<bool>>();
    Rest->resize(std::max(Rest->size(), Index - InlineBits + 1));
    (*Rest)[Index - InlineBits] = true;
    return true;
}

void MemberSet::Erase(std::size_t Index) {
    if (Index < InlineBits) {
        First &= ~Bit(Index);
    } else if (Contains(Index)) {
        (*Rest)[Index - InlineBits] = false;
    }
}

bool MemberSet::Contains(std::size_t Index) const {
    if (Index < InlineBits) return (First & Bit(Index)) != 0;
    return Rest && Index - InlineBits < Rest->size() && (*Rest)[Index - InlineBits];
}

void MemberSet::Clear() {
    First = 0;
    if (Rest) Rest->clear();
}

ObjectState::ObjectState() = default;
ObjectState::~ObjectState() = default;

void BackLinks::Add(Object& Source, const Object& Target, Test StillPoints) {
    if (!Sources.empty() && Sources.back().Resolve() == &Source) return;
    if (Sources.size() == Sources.capacity()) {
        const std::vector<Object*> Current = Get(Target, StillPoints);
        Sources.clear();
        // Room for as many again, so that sweeps stay rare.
        Sources.reserve(2 * Current.size());
        for (const Object* Each : Current) Sources.emplace_back(Each);
    }
    Sources.emplace_back(&Source);
}

std::vector<Object*> BackLinks::Get(const Object& Target, Test StillPoints) const {
    std::vector<Object*> Current;
    std::unordered_set<const Object*> Seen;
    for (const AnyRef& Each : Sources) {
        Object* Source = Each.Resolve();
        if (Source && StillPoints(*Source, Target) && Seen.insert(Source).second) Current.push_back(Source);
    }
    return Current;
}

std::vector<ActorComponent*> ComponentsWithin(Object& Root) {
    std::vector<ActorComponent*> Found;
    ForEachInTree(Root, [&Found](Object& Part) {
        if (StateOf(Part).Form == ObjectKind::Component) Found.push_back(static_cast<ActorComponent*>(&Part));
    });
    return Found;
}

} // namespace troupe::detail
