#pragma once

#include <troupe/engine/basics.h>
#include <troupe/engine/class_ref.h>
#include <troupe/engine/ref.h>
#include <troupe/engine/rep.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace troupe {

class Actor;
class Class;
class World;

namespace detail {

class Lifecycle;
struct ObjectExtras;

/// A set of a class's members. The first 64 need no allocation.
class MemberSet {
public:
    /// True if it was not yet in the set.
    bool Insert(std::size_t Index);
    void Erase(std::size_t Index);
    bool Contains(std::size_t Index) const;
    void Clear();

private:
    std::uint64_t First = 0;
    std::unique_ptr<std::vector<bool>> Rest;
};

enum class ObjectKind : std::uint8_t { Subobject, Component, Actor };

/// What the engine keeps in every object.
struct ObjectState {
    ObjectState();
    ~ObjectState();

    AnyRef Self;
    const NativeClass* Native = nullptr;
    const Class* Described = nullptr; ///< Null until the object joins a world.
    World* Home = nullptr;
    Object* Outer = nullptr;
    Actor* Host = nullptr; ///< The actor that this is, or is part of.
    ObjectId Id = ObjectId::None;
    std::string Name;
    std::vector<std::unique_ptr<Object>> Children;
    std::unique_ptr<ObjectExtras> Extras;

    MemberSet Written;    ///< Since the last frame was made.
    MemberSet Remembered; ///< Those whose old value waits for a notify.

    /// Objects that an actor's constructor made are numbered from 1, alike on every machine. 0 for all others.
    std::uint16_t StaticOrdinal = 0;
    ObjectKind Form = ObjectKind::Subobject;
    rep::Audience Audience = rep::Everyone;
    std::optional<bool> Replicates;
    bool IsReplica = false; ///< The server writes this object's replicated properties.
    bool InJournal = false;
    bool Leaving = false;
    bool Unlinked = false; ///< So far gone that it can no longer be a parent, an owner or the target of a call.
};

inline ObjectState& StateOf(Object& Target);
inline const ObjectState& StateOf(const Object& Target);

/// Objects that point at this one. Entries go stale instead of being removed, which keeps unlinking O(1).
class BackLinks {
public:
    using Test = bool (*)(const Object& Source, const Object& Target);

    void Add(Object& Source, const Object& Target, Test StillPoints);
    std::vector<Object*> Get(const Object& Target, Test StillPoints) const;

private:
    std::vector<AnyRef> Sources;
};

} // namespace detail
} // namespace troupe
