#pragma once

#include <troupe/engine/actor.h>
#include <troupe/engine/class.h>
#include <troupe/engine/delegate.h>

#include <functional>
#include <map>
#include <vector>

namespace troupe::detail {

/// What few objects need, or none for long.
struct ObjectExtras {
    std::vector<Declaration> Declarations; ///< Only until the object joins a world.
    std::function<bool(const Actor& Viewer)> VisibleIf;
    std::map<std::size_t, Delegate<const void*>> Observers; ///< By member index.
};

/// Visits `Root` and all under it, outers first. `Visit` must not change the tree.
template <class Node, class Visitor>
void ForEachInTree(Node& Root, const Visitor& Visit) {
    using Base = std::conditional_t<std::is_const_v<Node>, const Object, Object>;
    Visit(static_cast<Base&>(Root));
    for (const auto& Child : StateOf(Root).Children) ForEachInTree(static_cast<Base&>(*Child), Visit);
}

/// The id of the part with this StaticOrdinal. An actor and its static parts take consecutive ids.
inline ObjectId StaticId(ObjectId Host, std::uint64_t Ordinal) { return ObjectId{ToNumber(Host) + Ordinal}; }

/// The static parts of a class's default object by ordinal, with the object itself at 0.
inline std::vector<const Object*> StaticPartsOf(const Class& Described) {
    std::vector<const Object*> Parts;
    ForEachInTree(*Described.GetDefaultObject(), [&Parts](const Object& Part) { Parts.push_back(&Part); });
    return Parts;
}

} // namespace troupe::detail
