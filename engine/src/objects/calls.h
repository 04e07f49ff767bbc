#pragma once

#include <troupe/engine/detail/member.h>

namespace troupe::detail {

/// Runs an RPC here, hands it to the world's sink, or both. Logs a call that goes nowhere.
CallResult RouteCall(Object& Target, const MemberInfo& Rpc, const void* Arguments);

} // namespace troupe::detail
