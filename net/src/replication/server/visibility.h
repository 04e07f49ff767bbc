#pragma once

#include "replication/server_replicator.h"

// Who may see what. All of it is read from the live objects, so it holds in the middle of a tick too.
namespace troupe::net {

/// Whether any client could see the actor.
bool IsOnTheNet(const Actor& Live);

/// How a player stands to one actor.
struct Standing {
    Standing(const Viewer& Player, const Actor& Live);

    /// Whether a part's own condition lets it through. Its outers are not asked.
    bool Admits(const Object& Part) const;
    /// Initial properties aside.
    bool Admits(const Object& Owner, const detail::MemberInfo& Member) const;

    const Actor* Controller = nullptr;
    bool Owns = false;
    bool Autonomous = false;
};

bool HasCondition(const Object& Part);
/// Whether the game's own code decides who sees the object.
bool HasPolledCondition(const Object& Part);

/// The same, for the object or any of its outers.
bool HasPolledOuter(const Object& Part);

bool CanSee(const Viewer& Player, const Object& Live);
/// Whether a Ref to it may go to this player: it is visible, or the client has built it for itself.
bool CanName(const Viewer& Player, const Object& Live, const detail::Map& Loaded);

} // namespace troupe::net
