#pragma once

#include <troupe/engine/object.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

namespace troupe::detail {

/// Finds a world's objects by id. Ids are given out in order, so neighbours share a page and an object costs 10 bytes.
class ObjectIndex {
public:
    Object* Find(ObjectId Id) const {
        const auto Found = Pages.find(ToNumber(Id) / PageSize);
        return Found == Pages.end() ? nullptr : Found->second[ToNumber(Id) % PageSize];
    }

    void Add(Object& Added) { Pages[ToNumber(Added.GetId()) / PageSize][ToNumber(Added.GetId()) % PageSize] = &Added; }

    /// Does nothing if another object has taken its id.
    void Remove(const Object& Removed) {
        const auto Found = Pages.find(ToNumber(Removed.GetId()) / PageSize);
        if (Found == Pages.end()) return;
        Object*& Entry = Found->second[ToNumber(Removed.GetId()) % PageSize];
        if (Entry == &Removed) Entry = nullptr;
        if (Found->second == Page{}) Pages.erase(Found);
    }

    /// In no particular order.
    std::vector<Object*> GetAll() const {
        std::vector<Object*> All;
        for (const auto& [Number, Each] : Pages) {
            std::ranges::copy_if(Each, std::back_inserter(All), [](const Object* Entry) { return Entry != nullptr; });
        }
        return All;
    }

private:
    static constexpr std::uint64_t PageSize = 16;
    using Page = std::array<Object*, PageSize>;

    std::unordered_map<std::uint64_t, Page> Pages;
};

} // namespace troupe::detail
