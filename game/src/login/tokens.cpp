#include "login/tokens.h"

#include "base/text.h"
#include "login/secrets.h"

#include <fmt/core.h>

#include <algorithm>

namespace troupe {
namespace {

constexpr std::string_view TokenMark = "troupe1";
constexpr std::size_t MaxIdBytes = 256;

std::int64_t ToUnixTime(std::chrono::system_clock::time_point Time) {
    return std::chrono::floor<std::chrono::seconds>(Time.time_since_epoch()).count();
}

bool IsId(const std::string& Id) { return Id.size() <= MaxIdBytes && detail::RemoveControls(Id) == Id; }

bool ReadId(std::string_view Field, std::string& Id) {
    if (Field.size() > 2 * MaxIdBytes) return false;
    Id.resize(Field.size() / 2);
    return net::FromHex(Field, std::as_writable_bytes(std::span{Id})) && IsId(Id);
}

} // namespace

KeyPair MakeKeyPair() {
    const net::SigningKey Made = net::SigningKey::Generate();
    return {Made.Export(), net::ToHex(Made.GetPublic())};
}

Result<std::string> JoinToken::Sign(std::string_view BackendSecret) const {
    const Result<net::SigningKey> Backend = net::SigningKey::Parse(BackendSecret, "the backend's key");
    if (!Backend) return Fail(Backend.error());
    const Result<net::PublicKey> Server = net::ParsePublicKey(ServerKey, "the server's key");
    if (!Server) return Fail(Server.error());
    if (UniqueId.empty()) return Fail("a token needs the player's id");
    if (!IsId(UniqueId) || !IsId(ServerId)) {
        return Fail(fmt::format("an id is at most {} bytes of UTF-8, without control characters", MaxIdBytes));
    }
    const std::string Signed =
        fmt::format("{}.{}.{}.{}.{}.{}", TokenMark, net::ToHex(net::BytesOf(UniqueId)),
                    net::ToHex(net::BytesOf(ServerId)), net::ToHex(*Server), ToUnixTime(Expiry), detail::MakeSecret());
    return Signed + "." + net::ToHex(Backend->Sign(net::BytesOf(Signed)));
}

std::optional<detail::ParsedToken> detail::ParseToken(std::string_view Token) {
    if (std::ranges::count(Token, '.') != 6) return std::nullopt;
    ParsedToken Read;
    Read.Signed = Token.substr(0, Token.rfind('.'));
    const auto Next = [&Token] {
        const std::string_view Field = Token.substr(0, Token.find('.'));
        Token.remove_prefix(std::min(Field.size() + 1, Token.size()));
        return Field;
    };
    std::array<std::byte, 16> Nonce{};
    const bool Whole = Next() == TokenMark && ReadId(Next(), Read.UniqueId) && ReadId(Next(), Read.ServerId) &&
                       net::FromHex(Next(), Read.ServerKey) && ParseNumber(Next(), Read.Expiry) &&
                       net::FromHex(Next(), Nonce) && net::FromHex(Next(), Read.Proof);
    return Whole && !Read.UniqueId.empty() ? std::optional{Read} : std::nullopt;
}

Result<std::string> detail::TokenGate::Admit(std::string_view Token, std::chrono::system_clock::time_point Now) {
    if (Token.empty()) return Fail("This server needs a join token.");
    const std::optional<ParsedToken> Read = ParseToken(Token);
    if (!Read || !net::IsSignedBy(Backend, net::BytesOf(Read->Signed), Read->Proof)) {
        return Fail("The join token is not from this server's backend.");
    }
    if (Read->ServerKey != OwnKey || Read->ServerId != OwnId) return Fail("The join token is for another server.");

    Latest = std::max(Latest, ToUnixTime(Now));
    while (!Spent.empty() && Spent.begin()->first <= Latest) Spent.erase(Spent.begin());
    if (Read->Expiry <= Latest) return Fail("The join token has expired: get a new one.");
    if (!Spent.emplace(Read->Expiry, Read->Proof).second) return Fail("The join token has been used: get a new one.");
    return Read->UniqueId;
}

} // namespace troupe
