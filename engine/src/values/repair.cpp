#include "base/text.h"
#include "values/values.h"

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace troupe::detail {
namespace {

template <class T>
std::string Clamp(T& Number, double Min, double Max) {
    const T Low = Saturate<T>(Min);
    const T High = Saturate<T>(Max);
    if (Number >= Low && Number <= High) return {};
    std::string Fault = fmt::format("{} is outside the range {} to {}", Number, Low, High);
    Number = Number < Low ? Low : High;
    return Fault;
}

template <class T>
std::string RepairInteger(const Type& Described, void* Value, const rep::Range& Range) {
    auto Number = static_cast<T>(LoadInteger(Described, Value));
    std::string Fault = Clamp(Number, std::ceil(Range.Min), std::floor(Range.Max));
    StoreInteger(Described, Value, static_cast<std::int64_t>(Number));
    return Fault;
}

std::string RepairEnum(const Type& Described, void* Value) {
    const std::int64_t Number = LoadInteger(Described, Value);
    if (IsListed(Described, Number)) return {};
    StoreInteger(Described, Value, Described.Enumerators.front());
    return fmt::format("{} is none of the enum's enumerators from -1 to 254; a rep::Range allows other numbers",
                       Number);
}

/// Compares in the number's own type: 0.1F lies within a range that ends at 0.1, although it is a little larger.
template <class T>
std::string RepairReal(T& Number, const std::optional<rep::Range>& Range) {
    std::string Fault;
    if (!std::isfinite(Number)) {
        Fault = fmt::format("{} is not a finite number", Number);
        if (std::isnan(Number) || !Range) Number = 0;
    }
    const std::string Outside = Range ? Clamp(Number, Range->Min, Range->Max) : std::string{};
    return Fault.empty() ? Outside : Fault;
}

std::string RepairText(std::string& Text) {
    if (IsValidUtf8(Text)) return {};
    Text = RepairUtf8(Text);
    return "the text is not valid UTF-8";
}

std::string RepairRotation(glm::quat& Rotation) {
    // Loose enough for the drift of many multiplications.
    constexpr float Tolerance = 0.01F;
    const float Length = glm::length(Rotation);
    if (std::abs(Length - 1) <= Tolerance) return {};
    Rotation = std::isnormal(Length) ? Rotation / Length : glm::quat{1, 0, 0, 0};
    return fmt::format("a rotation has the length {}, not 1", Length);
}

/// Spares the commonest write, a location, the walk through its elements.
bool IsFiniteVector(const Type& Described, const void* Value) {
    if (Described.Inner->Form != Kind::Real || Described.Inner->Size != sizeof(float)) return false;
    const std::span Parts{static_cast<const float*>(Value), Described.Size / sizeof(float)};
    return std::ranges::all_of(Parts, [](float Each) { return std::isfinite(Each); });
}

std::string RepairElements(const Type& Described, void* Value, const Limits& Bounds) {
    std::string First;
    if (!CanNeedRepair(*Described.Inner, Bounds)) return First;
    for (std::size_t Index = 0, Count = Described.Count(Value); Index < Count; ++Index) {
        std::string Fault = Repair(*Described.Inner, Described.At(Value, Index), Bounds);
        if (First.empty()) First = std::move(Fault);
    }
    return First;
}

std::string RepairFields(const Type& Described, void* Value, const Limits& Bounds) {
    std::string First;
    for (const Field& Each : Described.Fields) {
        const std::string Fault = Repair(*Each.ValueType, Each.In(Value), Each.LimitsWithin(Bounds));
        if (First.empty() && !Fault.empty())
            First = Each.Name.empty() ? Fault : fmt::format("{}: {}", Each.Name, Fault);
    }
    return First;
}

std::string RepairCustom(const Type& Described, void* Value, const Limits& Bounds) {
    const Box Encoded = Described.ToInner(Value);
    std::string Fault = Repair(*Described.Inner, Encoded.get(), Bounds);
    if (!Fault.empty() && !Described.FromInner(Value, Encoded.get())) Described.Copy(Value, Described.Create().get());
    return Fault;
}

} // namespace

bool IsListed(const Type& Described, std::int64_t Number) {
    return Described.Enumerators.empty() || std::ranges::count(Described.Enumerators, Number) != 0;
}

bool CanNeedRepair(const Type& Described, const Limits& Bounds) {
    switch (Described.Form) {
    case Kind::Bool:
    case Kind::Reference:
    case Kind::Class: return false;
    case Kind::Integer: return Bounds.Range || !Described.Enumerators.empty();
    case Kind::Real:
    case Kind::Text:
    case Kind::Rotation: return true;
    case Kind::Vector:
    case Kind::Optional:
    case Kind::List:
    case Kind::Custom: return CanNeedRepair(*Described.Inner, Bounds);
    case Kind::Struct:
        return std::ranges::any_of(Described.Fields, [&Bounds](const Field& Each) {
            return CanNeedRepair(*Each.ValueType, Each.LimitsWithin(Bounds));
        });
    }
    return false;
}

std::string Repair(const Type& Described, void* Value, const Limits& Bounds) {
    switch (Described.Form) {
    case Kind::Bool:
    case Kind::Reference:
    case Kind::Class: return {};
    case Kind::Integer:
        if (!Bounds.Range) return RepairEnum(Described, Value);
        return Described.Signed ? RepairInteger<std::int64_t>(Described, Value, *Bounds.Range)
                                : RepairInteger<std::uint64_t>(Described, Value, *Bounds.Range);
    case Kind::Real:
        return Described.Size == sizeof(float) ? RepairReal(*static_cast<float*>(Value), Bounds.Range)
                                               : RepairReal(*static_cast<double*>(Value), Bounds.Range);
    case Kind::Text: return RepairText(*static_cast<std::string*>(Value));
    case Kind::Rotation: return RepairRotation(*static_cast<glm::quat*>(Value));
    case Kind::Vector:
        if (!Bounds.Range && IsFiniteVector(Described, Value)) return {};
        return RepairElements(Described, Value, Bounds);
    case Kind::Optional:
    case Kind::List: return RepairElements(Described, Value, Bounds);
    case Kind::Struct: return RepairFields(Described, Value, Bounds);
    case Kind::Custom: return RepairCustom(Described, Value, Bounds);
    }
    return {};
}

} // namespace troupe::detail
