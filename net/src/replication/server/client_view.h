#pragma once

#include "replication/format.h"
#include "replication/server/replica.h"

#include <deque>
#include <unordered_map>
#include <vector>

namespace troupe::net {

/// Where something goes in one tick.
enum class Place : std::uint8_t { Waiting, InFrame, InBulk };

/// An actor of which a client is not known to hold the latest state. For all others the server keeps no history.
struct Pending {
    ObjectId Id = ObjectId::None;
    const Replica* Source = nullptr;  ///< Null once it is leaving.
    TickNumber Baseline = NoBaseline; ///< The client holds this tick's state, or a later one.
    TickNumber Since = 0;             ///< When it arrived or left.
    TickNumber ChangedAt = 0;
    TickNumber WaitingSince = 0;

    FrameNumber LastFrame = 0;
    FrameNumber RunStart = 0;    ///< Every frame from this one to LastFrame had it,
    std::uint64_t FrameMask = 0; ///< and so had LastFrame - N for each bit N.
    std::uint64_t Bulk = 0;      ///< The undelivered message that has it. Until then frames leave it alone.
    TickNumber BulkTick = NoBaseline;
    bool MayHold = false;

    // Only while a frame is made.
    Place Placed = Place::Waiting;
    std::uint32_t Length = 0; ///< About what it takes; 0 until it is measured.
    const EncodedRecord* Record = nullptr;

    bool IsArrival() const { return Source && Baseline == NoBaseline; }
    void NoteSent(FrameNumber Frame);
    /// The newest acknowledged frame that had it, or 0.
    FrameNumber NewestIn(const FrameAcks& Acks) const;
};

struct Farewell {
    Leave Reason = Leave::Hidden;
    Bits LastState;
};

/// Binds `From` to `To` until the client has `From` as of `Tick`: a part has moved, or a partner has left.
struct Tie {
    ObjectId Moved = ObjectId::None;
    ObjectId From = ObjectId::None;
    ObjectId To = ObjectId::None;
    TickNumber Tick = 0;
};

/// What one client still lacks of what it may see.
class ClientView {
public:
    void Arrive(const Replica& Source, TickNumber Now);
    void Touch(const Replica& Source, TickNumber Now);
    /// Unless it is hidden, the client gets the state that the images hold.
    void Depart(const Replica& Source, Leave Reason, TickNumber Now);
    /// Sends nothing more of it.
    void Forget(ObjectId Id);
    /// For when the replicas go.
    void ForgetAllButFarewells();
    void NoteMove(ObjectId Moved, ObjectId From, ObjectId To, TickNumber Now);

    /// `TickOf` gives NoBaseline for a frame that is no longer remembered.
    void TakeAcks(const FrameAcks& Acks, const std::function<TickNumber(FrameNumber)>& TickOf,
                  std::uint64_t MessagesDelivered);

    /// After a commit, when every actor that a part has left has its entry.
    void DropSpentTies();

    /// Sorted by id.
    std::span<Pending> GetPending() { return Unsettled; }
    bool IsSettled() const { return Unsettled.empty(); }
    Pending* Find(ObjectId Id);
    std::span<const Tie> GetTies() const { return Ties; }
    /// This client needs no tombstone of the actor from this tick or before.
    TickNumber GetHorizon(ObjectId Id, TickNumber Now);

    const Farewell& GetFarewell(ObjectId Id) const { return Farewells.at(Id); }
    /// What brings the client up to date with an actor that is not leaving. It is good until DropRecords.
    const EncodedRecord& Encode(const Pending& Entry);
    void DropRecords() { Unshared.clear(); }

    /// Only actors with something personal in them have an entry.
    std::unordered_map<ObjectId, PersonalState> Personal;

private:
    Pending& FindOrAdd(const Replica& Source, TickNumber Now, bool Held);
    EncodedRecord EncodeAgainst(const Replica& Source, const PersonalState* Own, TickNumber Baseline,
                                RecordEncoder::Differences Use = RecordEncoder::Differences::Allowed);
    const PersonalState* FindPersonal(const Replica& Source) const;
    void Settle(const Pending& Entry);

    std::vector<Pending> Unsettled;
    std::unordered_map<ObjectId, Farewell> Farewells;
    std::vector<Tie> Ties;
    RecordEncoder Encoder;
    std::deque<EncodedRecord> Unshared;
};

} // namespace troupe::net
