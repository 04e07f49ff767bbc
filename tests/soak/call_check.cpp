#include "soak/call_check.h"

#include <algorithm>

namespace troupe::soak {
namespace {

bool IsReliable(CallKind Kind) { return Kind == CallKind::ReliableToClient || Kind == CallKind::ReliableToServer; }

void FollowArgument(Call& Made) {
    if (Made.LiveArgument && Made.LiveArgument->GetId() != Made.Argument)
        Made.LaterIds.insert(Made.LiveArgument->GetId());
}

} // namespace

std::optional<Call> CallCheck::Lane::Take(bool IsReliable, int Serial) {
    if (!IsReliable) {
        const auto Found = Unreliable.extract(Serial);
        return Found ? std::optional{Found.mapped()} : std::nullopt;
    }
    const auto Found = std::ranges::find(Reliable, Serial, &Call::Serial);
    if (Found == Reliable.end()) return std::nullopt;
    Call Taken = std::move(*Found);
    Skipped.insert(Skipped.end(), Reliable.begin(), Found);
    Reliable.erase(Reliable.begin(), Found + 1);
    return Taken;
}

void CallCheck::Lane::SkipAll() {
    Skipped.insert(Skipped.end(), Reliable.begin(), Reliable.end());
    Reliable.clear();
}

void CallCheck::Expect(CallKind Kind, const Call& Made) {
    Lane& Way = Kind == CallKind::ReliableToClient || Kind == CallKind::UnreliableToClient ? ToClient : ToServer;
    Way.Made.push_back(Made.Serial);
    if (IsReliable(Kind)) {
        Way.Reliable.push_back(Made);
    } else {
        Way.Unreliable.emplace(Made.Serial, Made);
    }
}

void CallCheck::OnServersCall(CallKind Kind, const Subject& Target, int Serial, const Object* Argument) {
    const Object& Self = Target.Self;
    const std::optional<Call> Made = ToClient.Take(IsReliable(Kind), Serial);
    if (!Made) {
        const bool WasRecipient = std::ranges::binary_search(ToClient.Made, Serial);
        Report.Fail(Point::Calls, "call {} on {} ran {}", Serial, Self.GetPath(),
                    WasRecipient ? "twice or out of order" : "on a client that it was not for");
        return;
    }
    ++Report.Count().Calls;
    if (Self.GetId() != Made->Target || Self.IsBeingDestroyed()) {
        Report.Fail(Point::Calls, "call {} for #{} ran on {}, or after its end", Serial, ToNumber(Made->Target),
                    Self.GetPath());
    }
    if (Target.LastCall < Serial) {
        Report.Fail(Point::Calls, "call {} ran on {} as it was before the call", Serial, Self.GetPath());
    }
    CheckArgument(*Made, Argument, Self.GetWorld()->GetServerTick());
}

void CallCheck::CheckArgument(const Call& Made, const Object* Argument, TickNumber Frame) const {
    const bool MustResolve =
        Made.ArgumentWasVisible && Made.Past->WasVisible(Made.Argument, Made.Tick, std::max(Made.Tick, Frame));
    if (Argument ? Argument->GetId() == Made.Argument : !MustResolve) return;
    if (Argument && Made.LaterIds.contains(Argument->GetId())) return;
    Report.Fail(Point::Calls, "in frame {}, call {} got {} for #{}", Frame, Made.Serial,
                Argument ? Argument->GetPath() : "null", ToNumber(Made.Argument));
}

void CallCheck::OnClientsCall(CallKind Kind, const Object& Target, int Serial, const PlayerController* Caller) {
    if (!std::ranges::binary_search(ToServer.Made, Serial)) return;
    const std::optional<Call> Made = ToServer.Take(IsReliable(Kind), Serial);
    if (!Made) {
        Report.Fail(Point::Calls, "its call {} ran twice or out of order", Serial);
        return;
    }
    ++Report.Count().Calls;
    if (Target.GetId() != Made->Target || !Caller || !detail::Sight{*Caller, {}}.Owns(Target)) {
        Report.Fail(Point::Calls, "its call {} for #{} ran on {}, which is not its own", Serial, ToNumber(Made->Target),
                    Target.GetPath());
    }
}

void CallCheck::EndTick(const World& Server) {
    for (Call& Each : ToClient.Reliable) {
        const ObjectId Born = std::exchange(Each.NewHost, ObjectId::None);
        if (Born != ObjectId::None && !Server.FindObject(Born)) Each.MayBeDropped = true;
        FollowArgument(Each);
    }
    for (auto& [Serial, Each] : ToClient.Unreliable) FollowArgument(Each);
    JudgeSkipped();
}

void CallCheck::JudgeSkipped() {
    for (const Call& Each : std::exchange(ToClient.Skipped, {})) {
        if (Each.MayBeDropped) continue;
        Report.Fail(Point::Calls, "call {} of tick {} on #{} never ran", Each.Serial, Each.Tick, ToNumber(Each.Target));
    }
    for (const Call& Each : std::exchange(ToServer.Skipped, {})) {
        if (!Each.Past->WasOwned(Each.Target, Each.Tick, Report.Shared.Tick)) continue;
        Report.Fail(Point::Calls, "its call {} on #{} never ran", Each.Serial, ToNumber(Each.Target));
    }
}

void CallCheck::Reset() {
    ToClient = {};
    ToServer = {};
}

void CallCheck::Finish() {
    ToClient.SkipAll();
    ToServer.SkipAll();
    JudgeSkipped();
}

} // namespace troupe::soak
