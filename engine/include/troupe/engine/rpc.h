#pragma once

#include <troupe/engine/describe.h>
#include <troupe/engine/detail/member.h>
#include <troupe/engine/object.h>

#include <tuple>
#include <type_traits>

namespace troupe {

namespace detail {

template <MemberKind Role, class... Args>
class Rpc : Member {
    static_assert((std::is_same_v<Args, std::remove_cvref_t<Args>> && ...),
                  "name an RPC's arguments by value; its handler may take them by const reference");
    using Arguments = std::tuple<Args...>;

public:
    /// `{this, "Name", &Class::Handler, options...}`. A rep::Range or rep::Step applies to every number passed.
    template <class Owner, class Method, class... Options>
    Rpc(Owner* Self, const char* Name, Method Handler, Options... Given) {
        static_assert(std::is_base_of_v<Object, Owner>, "an RPC stands directly inside an Object, and takes `this`");
        static_assert(Fits<Method, void, Object, Args...>,
                      "an RPC's handler takes the RPC's arguments, by value or by const reference");
        Declare(*Self, {Name, this, [Handler, Given...](MemberInfo& Info) {
                            Info.Role = Role;
                            Info.ValueType = &TypeOf<Arguments>();
                            if constexpr (Fits<Method, void, Object, Args...>) Info.Handler = Unpacking<Owner>(Handler);
                            (Apply<Owner>(Info, Given), ...);
                        }});
    }

    /// Makes the call, and says where it went.
    CallResult operator()(Args... Values) const {
        const Arguments Packed{std::move(Values)...};
        return Call(&Packed);
    }

private:
    template <class Owner, class Method>
    static auto Unpacking(Method Callback) {
        return [Callback](Object& Self, const void* Packed) {
            return std::apply([&](const Args&... Values) { return Invoke<Owner>(Callback, Self, Values...); },
                              *static_cast<const Arguments*>(Packed));
        };
    }

    template <class Owner, class Option>
    static void Apply(MemberInfo& Info, Option Given) {
        if constexpr (std::is_same_v<Option, rep::Delivery>) {
            Info.Reliable = Given == rep::Reliable;
        } else if constexpr (std::is_same_v<Option, rep::Range> || std::is_same_v<Option, rep::Step>) {
            Info.Bounds.Apply(Given);
        } else {
            static_assert(Never<Option>,
                          "an RPC's options are rep::Reliable, Validate, Range and Step; a ClientRpc goes "
                          "to the owner only");
        }
    }

    template <class Owner, class Method>
    static void Apply(MemberInfo& Info, rep::Validate<Method> Given) {
        static_assert(Role == MemberKind::ServerRpc, "only a ServerRpc is validated");
        if constexpr (Fits<Method, bool, Object, Args...>) {
            Info.Validator = Unpacking<Owner>(Given.Callback);
        } else {
            static_assert(Never<Method>, "rep::Validate takes a method that has the RPC's arguments and returns bool");
        }
    }
};

} // namespace detail

/// Runs on the server. A client may call it only on what it owns.
template <class... Args>
using ServerRpc = detail::Rpc<detail::MemberKind::ServerRpc, Args...>;

/// Runs on the owning client, or on the calling machine if no remote client owns the object.
template <class... Args>
using ClientRpc = detail::Rpc<detail::MemberKind::ClientRpc, Args...>;

/// Runs on the server and on every client that sees the object. On a client it runs only there.
template <class... Args>
using MulticastRpc = detail::Rpc<detail::MemberKind::MulticastRpc, Args...>;

} // namespace troupe
