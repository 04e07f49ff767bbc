#pragma once

#include <troupe/game/interpolation.h>

#include <vector>

namespace troupe::detail {

/// The transform that lies `Share` of the way between two others.
Transform Blend(const Transform& From, const Transform& To, float Share);

/// Where an actor has been, by the server's clock. The server and its clients fill and read it alike.
class Track {
public:
    /// `InPeriod` is the server's tick, and `InSpan` how much to remember.
    Track(InterpolationComponent& InSource, Seconds InPeriod, Seconds InSpan)
        : Source{InSource}, Period{InPeriod}, Span{InSpan} {}

    const InterpolationComponent& GetSource() const { return Source; }
    bool IsMoving() const { return Source.Moving; }
    std::uint8_t GetTeleports() const { return Source.Teleports; }

    /// On the server, notes where the actor is and tells clients whether it moves.
    void Record(Seconds Now);
    /// On a client, notes the actor's state if the frame of `FrameTime` brought it up to date.
    void Follow(Seconds FrameTime);

    /// Holds still before the first sample, and `Overrun` after the last.
    Transform At(Seconds Time, Seconds Overrun) const;

private:
    struct Sample {
        Seconds Time;
        Transform Pose;
        bool Moving = false;
        bool Jumped = false; ///< It was nowhere between the sample before and this one.
    };

    void Add(Seconds Time, const Transform& Pose);
    Transform Extrapolate(Seconds Beyond) const;

    InterpolationComponent& Source;
    Seconds Period;
    Seconds Span;
    std::vector<Sample> Samples;
    TickNumber KnownTick = 0;
    std::uint8_t KnownTeleports = 0;
};

} // namespace troupe::detail
