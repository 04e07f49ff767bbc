#pragma once

#include "replication/server/frame_plan.h"
#include "replication/server/pacer.h"

#include <array>
#include <functional>

namespace troupe::net {

/// What the streams of one world share. It outlives the world for as long as one of them does.
struct StreamSource {
    StreamSource(World& InHome, std::shared_ptr<const detail::Map> Loaded, Epoch InCurrent)
        : Home{&InHome}, Layouts{InHome.GetClasses(), std::move(Loaded)}, Current{InCurrent},
          Committed{InHome.GetServerTick()} {}

    World* Home; ///< Null once the replicator is gone.
    Schema Layouts;
    Epoch Current;
    TickNumber Committed;
    std::function<void(ServerStream&)> OnStreamGone;
};

/// Sends one client what its view and its call queue hold, and takes in its acknowledgements and calls.
class ServerStream final : public ClientStream {
public:
    ServerStream(std::shared_ptr<StreamSource> InSource, Connection& InLink, Viewer InPlayer);
    ~ServerStream() override;

    Viewer& GetViewer() override { return Player; }
    void ReceiveFrame(ByteSpan Frame) override { ReceiveCalls(Frame, false); }
    void ReceiveBulk(ByteSpan Message) override { ReceiveCalls(Message, true); }
    void Send(Seconds Now) override;
    bool IsDrained() const override { return Calls.Reliable.empty() && AckedTick >= LastBulkTick; }
    bool IsIdle() const override { return IsDrained() && Calls.Unreliable.empty() && View.IsSettled(); }

    void TakeAcks();
    void QueueCall(std::shared_ptr<const CallData> Data);
    bool IsOpen() const { return !Link.GetCloseReason(); }

    Viewer Player;
    ClientView View;
    CallQueue Calls;
    /// The viewer's actors when its visibility was last worked out, the controller first.
    std::vector<ObjectId> KnownAs;

private:
    struct SentFrame {
        FrameNumber Number = 0;
        TickNumber Tick = NoBaseline;
        std::uint64_t LastSequence = 0;
        bool HadEssentials = false;
    };

    const SentFrame* FindSent(FrameNumber Number) const;
    void SendBulk();
    bool IsPlanComplete();
    bool IsTimeDue(Seconds Now) const;
    void WriteFrame(Seconds Now);
    std::size_t SendFrame(Seconds Now);
    void WriteBody(Body& Content);
    template <class Writer>
    void WriteList(std::span<Pending* const> Entries, bool Leaving, const Writer& Write);

    void ReceiveCalls(ByteSpan Data, bool AsBulk);
    void RunCall(const WireCall& Call);

    std::shared_ptr<StreamSource> Source;
    Connection& Link;
    FramePlan Plan;
    Pacer Pace;
    BitWriter Out;

    std::array<SentFrame, 512> Sent;
    FrameNumber NewestAcked = 0;
    TickNumber AckedTick = NoBaseline;
    /// Frames go on until the client has this one, or a later one: it tells that nothing lags any more.
    FrameNumber MustReach = 0;
    bool KnownComplete = false; ///< Whether the last tick held nothing back.
    bool HasEssentials = false;
    Seconds TimeSentAt{0};

    std::uint64_t KnownDelivered = 0;
    std::uint64_t LastBulk = 0;
    TickNumber LastBulkTick = NoBaseline;
    std::uint64_t CallBulk = 0; ///< The undelivered message that has the calls up to CallBulkSequence.
    std::uint64_t CallBulkSequence = 0;

    std::uint64_t LastCallReceived = 0;
};

} // namespace troupe::net
