#pragma once

#include "replication/format.h"

#include <exception>

// What both ends do with a call from their peer.
namespace troupe::net {

/// The call's arguments, within the connection's limits. Null if they are not, or are malformed, which closes it.
detail::Box DecodeOrClose(const WireCall& Call, const Object& Target, const detail::MemberInfo* Rpc,
                          ReferenceCodec& References, Connection& Link);
/// Logs what was thrown, which is none of the peer's business, and closes the connection.
void CloseAfterThrow(const Object& Target, const detail::MemberInfo& Rpc, const char* What, Connection& Link);

/// Runs a game's code for a call. If that throws, only this connection ends.
template <class Function>
void RunGuarded(const Object& Target, const detail::MemberInfo& Rpc, Connection& Link, const Function& Run) {
    try {
        Run();
    } catch (const std::exception& Thrown) {
        CloseAfterThrow(Target, Rpc, Thrown.what(), Link);
    } catch (...) {
        CloseAfterThrow(Target, Rpc, "something that is no std::exception", Link);
    }
}

} // namespace troupe::net
