#pragma once

#include "replication/server/server_stream.h"

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

namespace troupe::net {

/// Keeps the images of a world's actors up to date with its journal, and tells each client's view what changed in it.
class ReplicaTable {
public:
    explicit ReplicaTable(StreamSource& InSource) : Source{InSource}, Project{InSource.Layouts} {}

    void AddStream(ServerStream& Stream) { Streams.push_back(&Stream); }
    void RemoveStream(ServerStream& Stream);
    std::span<ServerStream* const> GetStreams() const { return Streams; }

    void Commit();
    /// Takes the last state of an actor, in the middle of a tick.
    void Remove(const Actor& Leaver, Leave Reason);
    void NoteReturn(ObjectId Id) { Returned.insert(Id); }
    /// Whether the actor was replicated at the last commit.
    bool Has(const Actor& Live) const { return Replicas.contains(Live.GetId()); }

    /// Keeps what a client sees of an actor now, for its calls on it. The images stay as they are.
    void KeepRemains(ServerStream& Stream, const Actor& Host);

    /// The tick that is being made.
    TickNumber Now() const { return Source.Committed + 1; }

private:
    /// Null stands for every client.
    using Recheck = std::pair<ObjectId, ServerStream*>;

    void CommitStructure();
    void CommitWrites();
    void Restructure(const Actor& Live);
    void FollowViewer(ServerStream& Stream);
    void PollConditions();
    void FindReferrersOfReturned();
    void RecheckReferrers();

    /// Starts or stops the client's sight of the actor, or updates what it sees.
    void Review(Replica& Each, ServerStream& Stream);
    /// True if it changed.
    bool UpdatePersonal(Replica& Each, ServerStream& Stream, Projection::Occasion Why);
    void OnSharedChange(Replica& Each);
    void ForgetMentions(Replica& Each);
    void NoteChangeOf(ObjectId Target, ServerStream* Stream);
    Replica* Find(ObjectId Id);

    StreamSource& Source;
    Projection Project;
    std::vector<ServerStream*> Streams;
    std::map<ObjectId, Replica> Replicas;
    std::set<ObjectId> Polled;
    /// By actor, those with a Ref into it: what they send depends on who sees it.
    std::unordered_map<ObjectId, std::set<ObjectId>> Referrers;
    std::set<ObjectId> Returned;
    std::vector<Recheck> Rechecks;
    std::vector<std::pair<ObjectId, Object*>> Written;
};

} // namespace troupe::net
