#pragma once

#include <troupe/engine/basics.h>
#include <troupe/engine/class_ref.h>
#include <troupe/engine/detail/member.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace troupe {

/// A registered class: its name, its declared members and the object that holds its defaults.
class Class {
public:
    Class(std::string InName, const detail::NativeClass& InNative);
    ~Class();
    Class(const Class&) = delete;
    Class& operator=(const Class&) = delete;

    const std::string& GetName() const { return Name; }
    /// An instance as the constructor leaves it; null for an abstract class.
    const Object* GetDefaultObject() const { return DefaultObject.get(); }

    /// This class as a value, or null if it does not derive from `T`.
    template <class T>
    ClassRef<T> As() const {
        return ClassRef<T>{dynamic_cast<const T*>(GetDefaultObject()) ? &Native : nullptr};
    }

    const detail::NativeClass& GetNative() const { return Native; }
    std::span<const detail::MemberInfo> GetMembers() const { return Members; }
    /// Whether the game declared a replicated member or an RPC in it.
    bool DeclaresReplication() const;
    /// What is wrong with its declarations or its constructor; empty if nothing is.
    const std::string& GetMistake() const { return Mistake; }

private:
    std::string Name;
    const detail::NativeClass& Native;
    std::unique_ptr<Object> DefaultObject;
    std::vector<detail::MemberInfo> Members;
    std::string Mistake;
};

/// The classes of a game. It starts with the engine's own. Copies share the classes, which never change.
class ClassRegistry {
public:
    ClassRegistry();

    /// Makes `T` known by `Name` to maps, URLs and peers. Validate reports what is wrong with it.
    template <class T>
    void Register(std::string Name) {
        Add(std::move(Name), detail::NativeClassOf<T>);
    }

    /// Fails with the first mistake in the registered classes.
    Result<> Validate() const;

    /// Finds a class by name, in any letter case.
    const Class* Find(std::string_view Name) const;
    template <class T>
    const Class* Find(ClassRef<T> Wanted) const {
        return Wanted ? FindByTag(Wanted.GetNative()->Tag) : nullptr;
    }
    const Class* FindByTag(const void* Tag) const;

    /// All classes, sorted by name.
    std::span<const std::shared_ptr<const Class>> GetAll() const { return ByName; }

private:
    void Add(std::string Name, const detail::NativeClass& Native);

    std::vector<std::shared_ptr<const Class>> ByName;
    std::vector<const Class*> ByTag;
    std::string FirstMistake;
};

} // namespace troupe
