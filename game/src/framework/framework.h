#pragma once

#include <troupe/game/game_mode.h>
#include <troupe/game/local_player.h>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace troupe::detail {

/// What a player who may return leaves behind.
struct Remains {
    std::unique_ptr<Actor> State;
    Ref<Pawn> KeptPawn;
};

/// What GameModeBase::Login needs beyond the request, which is all that passes through a game's override.
struct Arrival {
    /// Set as soon as the controller exists, so that any hook may kick it.
    Ref<PlayerController>& Spawned;
    LocalPlayer* Local = nullptr;
    /// Gives up a returning player's remains. May be empty.
    std::function<Remains()> Claim{};
    Ref<Pawn> KeptPawn{};
};

/// The steps that an instance takes with the framework's classes. They call the game's hooks, any of which may destroy
/// the actors concerned.
class Framework {
public:
    // Loading a map

    /// Spawns the GameMode and its GameSession, and takes them and `Placed` up to PostInitializeComponents.
    static GameModeBase* StartMap(World& Home, ClassRef<GameModeBase> Chosen, const Url& Options,
                                  std::span<const Ref<Actor>> Placed);
    static void StartPlay(GameModeBase& Mode) { Mode.StartPlay(); }

    // Logging in and out

    static Result<> ApproveLogin(GameModeBase& Mode, const LoginRequest& Request);
    static void PreLogin(GameModeBase& Mode, const LoginRequest& Request, std::function<void(Result<>)> Done);
    /// ApproveLogin and Login. After a failure no controller is left.
    static Result<> Login(GameModeBase& Mode, const LoginRequest& Request, Arrival& Arriving);
    /// What GameModeBase::Login does unless it is overridden.
    static Result<PlayerController*> SpawnPlayer(GameModeBase& Mode, const LoginRequest& Request);
    static void PostLogin(GameModeBase& Mode, const Arrival& Arriving);
    static Result<> LoginLocal(GameModeBase& Mode, LocalPlayer& Player, const Url& Options);
    /// Deals with the pawn, calls Logout, and destroys the PlayerState or sets it aside. The controller stays.
    static Remains Retire(Controller& Leaver, bool MayReturn);
    static void Unregister(PlayerController& Player);

    static LoginRequest ReadRequest(Url Options);
    static std::string CleanName(std::string_view Given);
    static void GiveBotAState(Controller& Bot, std::string_view BotName);
    static int CountLoggedIn(const World& Home, bool Spectators);
    static void ReportPing(PlayerState& State, Seconds RoundTrip);

    // Travel

    /// Tells the GameMode, and lists what goes along.
    static std::vector<Actor*> LeaveMap(GameModeBase& Mode);
    static const std::string& GetPassword(const GameSession& Session) { return Session.RequiredPassword; }
    using OnReplaced = std::function<void(const PlayerController& Old, PlayerController& New)>;
    /// Enters the travellers in the new world, replaces those of the wrong class, and initializes them.
    static std::vector<Ref<Actor>> Unpack(GameModeBase& Mode, std::vector<std::unique_ptr<Actor>> Travellers,
                                          const OnReplaced& Replaced);
    static void StartTravellers(GameModeBase& Mode, std::span<const Ref<Actor>> Arrived);

    // The player's own machine

    /// Runs no hook.
    static void Link(LocalPlayer& Player, PlayerController& Own);
    /// Spawns or removes its HUD and its spectator pawn.
    static void UpdateLocalActors(LocalPlayer& Player);
    /// Fires its delegates for what has changed.
    static void Announce(LocalPlayer& Player);
    static void SetClockOffset(GameStateBase& State, Seconds Offset) { State.ClockOffset = Offset; }
    static void AskTime(const PlayerController& Own, Seconds Now) { Own.AskTime(Now); }

private:
    static void Configure(GameSession& Session, const Url& Options);
    static void Seat(GameModeBase& Mode, PlayerController& Player, LocalPlayer* Local);
    static void PlaceAtStart(GameModeBase& Mode, Controller& Player, std::string_view Tag);
    static void RetirePlayer(PlayerController& Leaver, Ref<Pawn>& Kept);
    static void Bind(Controller& Player, PlayerState& State);
    static PlayerState* SpawnState(GameModeBase& Mode, Controller& Player);
    static PlayerState* FitState(GameModeBase& Mode, PlayerState& Carried, CarryOver Reason);
    static PlayerController* FitController(GameModeBase& Mode, PlayerController& Carried, const OnReplaced& Replaced);
};

/// Whether the actor exists and is not on its way out.
inline bool IsAlive(const Actor* Any) { return Any && !Any->IsBeingDestroyed(); }

/// The actors as Refs, for a loop whose hooks may destroy them or set them aside.
template <class T>
std::vector<Ref<T>> ToRefs(const std::vector<T*>& Actors) {
    return {Actors.begin(), Actors.end()};
}

/// Takes actors through a step of the lifecycle, skipping those that are gone.
inline void Sweep(std::span<const Ref<Actor>> Actors, void (*Step)(Actor&)) {
    for (const Ref<Actor>& Each : Actors) {
        if (Each) Step(*Each);
    }
}

} // namespace troupe::detail
