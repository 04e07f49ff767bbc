#pragma once

#include <troupe/engine/basics.h>

namespace troupe {

template <class T>
class StructFields;

/// What one peer may cost. Past a limit, its connection is closed with a reason that names the limit.
/// A rate may be exceeded for as long as the last ten seconds' allowance lasts.
struct NetLimits {
    /// The longest message that a server takes, which bounds one reliable Server RPC.
    int ClientMessageBytes = 4 << 20;
    /// The longest message that a client takes, and the most that may be under way to it or wait in it.
    int ServerMessageBytes = 64 << 20;
    /// The longest string, or vector of bytes, that either side takes.
    int StringBytes = 4 << 20;
    /// The most elements in all vectors of one call or value together, and in one object's collections.
    int Elements = 1 << 18;
    /// How deep a client lets subobjects nest.
    int Nesting = 64;
    /// The most actors, components and subobjects that a client holds for its server.
    int Objects = 1 << 20;

    /// The calls, and the bytes of packets, that a server takes from one client.
    int ClientCallsPerSecond = 2000;
    int ClientBytesPerSecond = 1'000'000;
    /// The reliable calls that the handlers of one client's calls may make on any other client, as a chat does. The
    /// bytes' allowance is that of a hundred seconds.
    int RelayedCallsPerSecond = 400;
    int RelayedBytesPerSecond = 50'000;
    /// The reliable calls, and their bytes, that may wait for one peer's acknowledgement.
    int QueuedCalls = 16384;
    int QueuedCallBytes = 16 << 20;
    /// How long a peer that still sends may leave a frame or a piece of a message unacknowledged.
    Seconds AckTimeout{30};

    /// The connections that a server takes from one IP address. Loopback addresses are exempt.
    int ConnectionsPerAddress = 32;
    /// The places for unfinished logins beyond those for players. When all are taken, one of them goes.
    int Handshakes = 128;
    /// How long a client may take from connecting to sending its options.
    Seconds HandshakeTimeout{15};

    /// Lines that are logged while peers are served. More are counted and left out; nobody is closed.
    int LogLinesPerSecond = 100;

    /// Lists the keys of `[Limits]` in `settings.toml`.
    static void Describe(StructFields<NetLimits>& Fields);
};

} // namespace troupe
