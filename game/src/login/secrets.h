#pragma once

#include <random>
#include <string>
#include <string_view>

namespace troupe::detail {

/// Makes secrets from the operating system's randomness, never from a game's seed.
class SecretSource {
public:
    /// 128 bits in hexadecimal.
    std::string Make() {
        std::string Secret(32, '0');
        for (char& Digit : Secret) Digit = std::string_view{"0123456789abcdef"}[Entropy() % 16];
        return Secret;
    }

private:
    // Without the name, some libraries ask the processor instead. Windows ignores it.
    std::random_device Entropy{"/dev/urandom"};
};

/// Compares in a time that does not tell where the two differ.
inline bool SecretsMatch(std::string_view Given, std::string_view Known) {
    if (Known.empty() || Given.size() != Known.size()) return false;
    unsigned Difference = 0;
    for (std::size_t Index = 0; Index < Known.size(); ++Index) {
        Difference |= static_cast<unsigned char>(Given[Index] ^ Known[Index]);
    }
    return Difference == 0;
}

} // namespace troupe::detail
