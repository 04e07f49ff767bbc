#pragma once

#include <troupe/engine/basics.h>

#include <chrono>
#include <string>
#include <string_view>

namespace troupe {

/// A server's or a backend's keys, as the text that `GAME keygen` makes.
struct KeyPair {
    std::string Secret; ///< `secret-` and 64 hexadecimal digits, as in a key file.
    std::string Public; ///< 64 hexadecimal digits.
};

/// A new pair, from the operating system's randomness.
KeyPair MakeKeyPair();

/// Who a server is, and whose join tokens it takes.
struct ServerKeys {
    /// The secret whose public key clients may pin. Empty makes a new one for this instance.
    std::string Secret{};
    /// The backend's public key. With one, every remote player needs a token that the backend signed.
    std::string TokenKey{};
    /// The name that a token must give. It tells apart servers that share a secret.
    std::string ServerId{};
};

/// A backend's permission for one player to connect once to one server. A client gives it as `?Token=`.
struct JoinToken {
    /// Becomes LoginRequest::UniqueId.
    std::string UniqueId{};
    /// Must equal the server's ServerKeys::ServerId.
    std::string ServerId{};
    /// The server's public key, which the client pins.
    std::string ServerKey{};
    /// It is good before this time, rounded down to a second.
    std::chrono::system_clock::time_point Expiry{};

    /// The token as text, signed with the backend's secret. Each call gives another.
    Result<std::string> Sign(std::string_view BackendSecret) const;
};

} // namespace troupe
