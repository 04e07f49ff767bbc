#include "base/text.h"
#include "values/values.h"

#include <troupe/engine/object.h>

#include <fmt/core.h>
#include <glm/gtc/quaternion.hpp>

#include <cmath>

namespace troupe::detail {
namespace {

/// The shortest text that reads back as this number.
template <class T>
std::string FormatReal(T Number) {
    if (!std::isfinite(Number)) return "null";
    return Number == 0 ? "0" : fmt::format("{}", Number);
}

struct JsonWriter {
    const ClassRegistry& Classes;
    const std::function<std::string(const Object*)>& NameOf;

    std::string Write(const Type& Described, const void* Value) const {
        switch (Described.Form) {
        case Kind::Bool: return LoadInteger(Described, Value) != 0 ? "true" : "false";
        case Kind::Integer: {
            const std::int64_t Number = LoadInteger(Described, Value);
            return Described.Signed ? std::to_string(Number) : std::to_string(static_cast<std::uint64_t>(Number));
        }
        case Kind::Real:
            return Described.Size == sizeof(float) ? FormatReal(*static_cast<const float*>(Value))
                                                   : FormatReal(*static_cast<const double*>(Value));
        case Kind::Text: return QuoteJson(*static_cast<const std::string*>(Value));
        case Kind::Rotation: {
            const auto& Turn = *static_cast<const glm::quat*>(Value);
            return fmt::format("[{}, {}, {}, {}]", FormatReal(Turn.x), FormatReal(Turn.y), FormatReal(Turn.z),
                               FormatReal(Turn.w));
        }
        case Kind::Reference: return WriteReference(LoadReference(Value));
        case Kind::Class: return WriteClass(LoadClass(Value));
        case Kind::Optional:
            return Described.Count(Value) == 0 ? "null" : Write(*Described.Inner, Described.At(Value, 0));
        case Kind::Vector:
        case Kind::List: return WriteElements(Described, Value);
        case Kind::Struct: return WriteFields(Described, Value);
        case Kind::Custom: return Write(*Described.Inner, Described.ToInner(Value).get());
        }
        return "null";
    }

    std::string WriteReference(const Object* Target) const {
        if (!Target) return "null";
        return NameOf ? NameOf(Target) : std::to_string(ToNumber(Target->GetId()));
    }

    std::string WriteClass(const NativeClass* Chosen) const {
        const Class* Registered = Chosen ? FindClass(Classes, Chosen->Tag) : nullptr;
        return Registered ? QuoteJson(Registered->GetName()) : "null";
    }

    std::string WriteElements(const Type& Described, const void* Value) const {
        std::string Out = "[";
        for (std::size_t Index = 0, Count = Described.Count(Value); Index < Count; ++Index) {
            if (Index > 0) Out += ", ";
            Out += Write(*Described.Inner, Described.At(Value, Index));
        }
        return Out + "]";
    }

    /// The arguments of an RPC have no names, and make an array.
    std::string WriteFields(const Type& Described, const void* Value) const {
        const bool Named = Described.Fields.empty() || !Described.Fields.front().Name.empty();
        std::string Out;
        for (const Field& Each : Described.Fields) {
            if (!Out.empty()) Out += ", ";
            if (Named) Out += QuoteJson(Each.Name) + ": ";
            Out += Write(*Each.ValueType, Each.In(Value));
        }
        return Named ? fmt::format("{{{}}}", Out) : fmt::format("[{}]", Out);
    }
};

} // namespace

std::string ToJson(const Type& Described, const void* Value, const ClassRegistry& Classes,
                   const std::function<std::string(const Object*)>& NameOf) {
    return JsonWriter{Classes, NameOf}.Write(Described, Value);
}

std::string QuoteJson(std::string_view Text) {
    std::string Out = "\"";
    for (const char Each : RepairUtf8(Text)) {
        const auto Byte = static_cast<unsigned char>(Each);
        if (Each == '"' || Each == '\\') Out += '\\';
        if (Each == '\n') {
            Out += "\\n";
        } else if (Byte < 0x20 || Byte == 0x7F) {
            Out += fmt::format("\\u{:04x}", Byte);
        } else {
            Out += Each;
        }
    }
    return Out + '"';
}

} // namespace troupe::detail
