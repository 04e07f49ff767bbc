#pragma once

#include <troupe/engine/basics.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace troupe {

/// A map or an address with options: `Yard?MaxPlayers=8?listen#North`. Keys ignore letter case, and the last of two
/// equal keys wins. `%3F`, `%23` and `%25` stand for `?`, `#` and `%` in a value.
class Url {
public:
    Url() = default;
    /// Parses any text; it cannot fail.
    explicit Url(std::string_view Text);

    /// The map or the address.
    std::string Target;
    /// What follows `#`: the tag of a PlayerStart.
    std::string Portal;

    /// True also for a bare `?Key`.
    bool HasOption(std::string_view Key) const { return GetOption(Key).has_value(); }
    /// The value, which is empty for a bare `?Key`.
    std::optional<std::string> GetOption(std::string_view Key) const;
    /// True for a bare `?Key` and for any value but `0`, `false`, `no` and `off`.
    bool GetFlag(std::string_view Key) const;
    /// The whole number, or `Default` without the option. Fails for any other text.
    Result<int> GetIntOption(std::string_view Key, int Default) const;
    /// The keys and values, in the order in which the keys first came.
    const std::vector<std::pair<std::string, std::string>>& GetOptions() const { return Options; }

    /// Adds or replaces an option. Pass the value unescaped.
    void SetOption(std::string_view Key, std::string Value);
    /// Does nothing without the option.
    void RemoveOption(std::string_view Key);

    /// The text that parses back to this.
    std::string ToString() const;

private:
    std::vector<std::pair<std::string, std::string>> Options;
};

} // namespace troupe
