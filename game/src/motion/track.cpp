#include "motion/track.h"

#include <algorithm>
#include <utility>

namespace troupe::detail {

Transform Blend(const Transform& From, const Transform& To, float Share) {
    if (From == To) return From;
    return {From.Location + ((To.Location - From.Location) * Share),
            glm::normalize(glm::slerp(From.Rotation, To.Rotation, Share)),
            From.Scale + ((To.Scale - From.Scale) * Share)};
}

void Track::Record(Seconds Now) {
    const Transform Pose = Source.GetOwner()->GetActorTransform();
    Source.Moving = !Samples.empty() && Samples.back().Pose != Pose;
    Add(Now, Pose);
}

void Track::Follow(Seconds FrameTime) {
    const Actor& Target = *Source.GetOwner();
    if (std::exchange(KnownTick, Target.GetServerTick()) != KnownTick) Add(FrameTime, Target.GetActorTransform());
}

void Track::Add(Seconds Time, const Transform& Pose) {
    Sample Next{Time, Pose, Source.Moving, std::exchange(KnownTeleports, GetTeleports()) != KnownTeleports};
    if (Samples.empty()) return Samples.push_back(Next);

    const Sample Last = Samples.back();
    Next.Jumped = Next.Jumped || glm::distance(Last.Pose.Location, Pose.Location) > Source.SnapDistance;
    const bool StillResting = Pose == Last.Pose && Samples.size() > 1 && Samples.end()[-2].Pose == Pose;
    if (StillResting || Time <= Last.Time) {
        Samples.back() = {std::max(Time, Last.Time), Pose, Next.Moving, Next.Jumped || Last.Jumped};
        return;
    }
    // A gap after a standstill is the server's silence, so the move began one update ago.
    const Seconds Interval = std::max(Period, Source.ExtraDelay);
    if (!Last.Moving && Time - Last.Time > Interval * 1.5) Samples.push_back({Time - Interval, Last.Pose});
    Samples.push_back(Next);

    const auto Kept = std::ranges::upper_bound(Samples, Time - Span - Source.ExtraDelay, {}, &Sample::Time);
    if (Kept != Samples.begin()) Samples.erase(Samples.begin(), Kept - 1);
}

Transform Track::At(Seconds Time, Seconds Overrun) const {
    if (Samples.empty()) return Source.GetOwner()->GetActorTransform();
    const auto After = std::ranges::upper_bound(Samples, Time, {}, &Sample::Time);
    if (After == Samples.begin()) return After->Pose;
    const Sample& Before = After[-1];
    if (After == Samples.end()) return Extrapolate(std::min(Overrun, Time - Before.Time));
    if (After->Jumped) return Before.Pose;
    return Blend(Before.Pose, After->Pose, static_cast<float>((Time - Before.Time) / (After->Time - Before.Time)));
}

/// Only the location carries on: a turn seldom lasts.
Transform Track::Extrapolate(Seconds Beyond) const {
    const Sample& Last = Samples.back();
    Transform Pose = Last.Pose;
    if (!Last.Moving || Last.Jumped || Samples.size() < 2) return Pose;
    const Sample& Before = Samples.end()[-2];
    Pose.Location += (Pose.Location - Before.Pose.Location) * static_cast<float>(Beyond / (Last.Time - Before.Time));
    return Pose;
}

} // namespace troupe::detail
