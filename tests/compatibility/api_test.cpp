// Uses the whole public API as a game does, through the public headers alone.
//
// This file is only ever added to. If a change to Troupe makes a line here fail to compile or to pass, it breaks games
// too: mend the change, not the line. A new public name gets a use here.

#include "files/scratch_folder.h"
#include "support/catch.h"

#include <troupe/game/session_service.h>
#include <troupe/net/session_manager.h>
#include <troupe/testing.h>
#include <troupe/troupe.h>
#ifdef TROUPE_HAS_HOSTING
#include <troupe/hosting.h>
#endif

#include <spdlog/logger.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <set>
#include <thread>

namespace api {

/// A type that knows nothing of Troupe.
struct Percent {
    int Value = 0;
};

} // namespace api

template <>
struct troupe::Codec<api::Percent> {
    static int Encode(const api::Percent& Given) { return Given.Value; }
    static std::optional<api::Percent> Decode(const int& Wire) { return api::Percent{Wire}; }
};

namespace api {

using namespace troupe;
using namespace std::chrono_literals;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Names = std::vector<std::string>;

// Enumerators. Their numbers stand in maps and saved games, so new ones come last.

template <class... Enum>
constexpr bool CountUp(int First, Enum... Values) {
    return ((static_cast<int>(Values) == First++) && ...);
}

static_assert(CountUp(0, ObjectId::None));
static_assert(CountUp(0, NetMode::Standalone, NetMode::DedicatedServer, NetMode::ListenServer, NetMode::Client));
static_assert(CountUp(0, NetRole::None, NetRole::SimulatedProxy, NetRole::AutonomousProxy, NetRole::Authority));
static_assert(CountUp(0, EndPlayReason::Destroyed, EndPlayReason::LevelTransition, EndPlayReason::RemovedFromWorld,
                      EndPlayReason::OutOfRelevancy, EndPlayReason::Quit));
static_assert(CountUp(0, LogLevel::Trace, LogLevel::Debug, LogLevel::Info, LogLevel::Warning, LogLevel::Error,
                      LogLevel::Off));
static_assert(CountUp(0, ChangeKind::Removed, ChangeKind::Added, ChangeKind::Changed));
static_assert(CountUp(0, CallResult::Sent, CallResult::RanLocally, CallResult::NotOwner, CallResult::NotVisible,
                      CallResult::NotReplicated, CallResult::NotInWorld, CallResult::Invalid, CallResult::Skipped));
static_assert(CountUp(0, AttachmentRule::KeepRelative, AttachmentRule::KeepWorld, AttachmentRule::SnapToTarget));
static_assert(CountUp(0, DetachmentRule::KeepRelative, DetachmentRule::KeepWorld));
static_assert(CountUp(0, TickGroup::PrePhysics, TickGroup::DuringPhysics, TickGroup::PostPhysics,
                      TickGroup::PostUpdateWork));
static_assert(CountUp(0, TimerMode::Once, TimerMode::Loop));
static_assert(CountUp(0, rep::Audience{rep::Everyone}, rep::OwnerOnly, rep::SkipOwner, rep::SimulatedOnly,
                      rep::AutonomousOnly));
static_assert(CountUp(1, rep::Initial{rep::InitialOnly}, rep::InitialOrOwner));
static_assert(CountUp(0, rep::NotifyRule{rep::NotifyAlways}, rep::NotifyOnServer));
static_assert(CountUp(0, rep::Prediction{rep::Predicted}));
static_assert(CountUp(0, rep::Delivery{rep::Unreliable}, rep::Reliable));
static_assert(CountUp(0, Direction::ToServer, Direction::ToClient));
static_assert(CountUp(0, Liveness::Running, Liveness::Silent, Liveness::Stopped));
static_assert(CountUp(0, CarryOver::Reconnect, CarryOver::Travel));
static_assert(CountUp(0, MatchState::EnteringMap, MatchState::WaitingToStart, MatchState::InProgress,
                      MatchState::WaitingPostMatch, MatchState::LeavingMap, MatchState::Aborted));
static_assert(CountUp(0, ConnectionState::Disconnected, ConnectionState::Connecting, ConnectionState::Connected,
                      ConnectionState::Travelling, ConnectionState::Hosting));
static_assert(CountUp(0, NetworkFailure::NoAnswer, NetworkFailure::ConnectionLost, NetworkFailure::ServerClosed,
                      NetworkFailure::GameMismatch, NetworkFailure::MapMismatch, NetworkFailure::LoginRefused,
                      NetworkFailure::Kicked, NetworkFailure::Banned, NetworkFailure::Replaced, NetworkFailure::TooSlow,
                      NetworkFailure::FailedValidation, NetworkFailure::BadData, NetworkFailure::ListenFailed,
                      NetworkFailure::OverLimit, NetworkFailure::Insecure, NetworkFailure::HandlerFailed));

// A game that overrides every hook and gives every option.

/// Remembers which of an object's hooks have run.
struct Hooked {
    void Note(std::string Hook) { Hooks.push_back(std::move(Hook)); }
    /// Those of `Wanted` that have not run.
    Names Lacks(Names Wanted) const {
        std::erase_if(Wanted, [this](const std::string& Each) { return std::ranges::count(Hooks, Each) > 0; });
        return Wanted;
    }

    Names Hooks;
};

struct Stats {
    int Level = 1;
    float Speed = 0;

    static void Describe(StructFields<Stats>& Fields) {
        Fields.Add("Level", &Stats::Level, rep::Range{1, 99}).Add("Speed", &Stats::Speed, rep::Step{0.5});
    }
};

class Item : public Object {
public:
    Replicated<int> Count{this, "Count", 1};
};

class Lamp : public SceneComponent, public Hooked {
public:
    Lamp() {
        PrimaryComponentTick.CanEverTick = true;
        AutoActivate = true;
        WantsInitializeComponent = true;
    }

    Replicated<int> Watts{this, "Watts", 40};

protected:
    void OnRegister() override { Note("OnRegister"); }
    void OnActivated() override { Note("OnActivated"); }
    void InitializeComponent() override { Note("InitializeComponent"); }
    void BeginPlay() override { Note("BeginPlay"); }
    void TickComponent(Seconds /*Delta*/) override { Note("TickComponent"); }
    void OnDeactivated() override { Note("OnDeactivated"); }
    void EndPlay(EndPlayReason /*Reason*/) override { Note("EndPlay"); }
    void UninitializeComponent() override { Note("UninitializeComponent"); }
    void OnUnregister() override { Note("OnUnregister"); }
    void OnComponentDestroyed() override { Note("OnComponentDestroyed"); }
};

class Crate : public Actor, public Hooked {
public:
    Crate() {
        PrimaryActorTick.CanEverTick = true;
        PrimaryActorTick.StartWithTickEnabled = true;
        PrimaryActorTick.Group = TickGroup::PostPhysics;
        PrimaryActorTick.Interval = 0s;
        Light->SetupAttachment(GetRootComponent());
    }

    Ref<Lamp> Light = CreateDefaultSubobject<Lamp>("Light");
    Ref<Item> Lid = CreateDefaultSubobject<Item>("Lid", rep::OwnerOnly);

    Property<int> Weight{this, "Weight", 10, rep::Range{0, 1000}};
    Replicated<int> Health{this, "Health", 100, rep::OnRep{&Crate::OnHealth}, rep::NotifyAlways, rep::NotifyOnServer};
    Replicated<std::string> Label{this, "Label", rep::OnRep{&Crate::OnLabel}};
    Replicated<glm::vec3> Aim{this, "Aim", glm::vec3{0.0F}, rep::Range{-10, 10}, rep::Step{0.5}};
    Replicated<Stats> Grade{this, "Grade"};
    Replicated<Percent> Charge{this, "Charge"};
    Replicated<std::optional<Seconds>> Fuse{this, "Fuse"};
    Replicated<Ref<Crate>> Next{this, "Next"};
    Replicated<ClassRef<Actor>> Drops{this, "Drops"};

    Replicated<int> Mine{this, "Mine", rep::OwnerOnly};
    Replicated<int> Theirs{this, "Theirs", rep::SkipOwner};
    Replicated<int> Simulated{this, "Simulated", rep::SimulatedOnly};
    Replicated<int> Autonomous{this, "Autonomous", rep::AutonomousOnly};
    Replicated<int> First{this, "First", rep::InitialOnly};
    Replicated<int> FirstOrMine{this, "FirstOrMine", rep::InitialOrOwner};
    Replicated<int> ForRed{this, "ForRed", rep::VisibleIf{&Crate::IsRed}};

    ReplicatedArray<int> Cards{this, "Cards", rep::OnAdded{&Crate::OnAdded}, rep::OnChanged{&Crate::OnChanged},
                               rep::OnRemoved{&Crate::OnRemoved}};
    ReplicatedArray<int> Evens{this, "Evens", rep::Filter{&Crate::IsEven}};
    ReplicatedMap<std::string, int> Ammo{this, "Ammo"};

    ServerRpc<int> Open{this, "Open", &Crate::OnOpen, rep::Reliable, rep::Validate{&Crate::CanOpen}, rep::Range{0, 9}};
    ClientRpc<std::string> Tell{this, "Tell", &Crate::OnTell, rep::Reliable};
    MulticastRpc<> Flash{this, "Flash", &Crate::OnFlash, rep::Unreliable};

protected:
    void PostLoad() override { Note("PostLoad"); }
    void PostActorCreated() override { Note("PostActorCreated"); }
    void OnConstruction() override { Note("OnConstruction"); }
    void PreInitializeComponents() override { Note("PreInitializeComponents"); }
    void PostInitializeComponents() override { Note("PostInitializeComponents"); }
    void PostNetInit() override { Note("PostNetInit"); }
    void BeginPlay() override { Note("BeginPlay"); }
    void Tick(Seconds /*Delta*/) override { Note("Tick"); }
    void EndPlay(EndPlayReason /*Reason*/) override { Note("EndPlay"); }
    void PostRepNotifies() override { Note("PostRepNotifies"); }
    void OnGainedOwnership() override { Note("OnGainedOwnership"); }
    void OnLostOwnership() override { Note("OnLostOwnership"); }
    void OnSubobjectCreatedFromReplication(Object& /*Subobject*/) override { Note("OnSubobjectCreated"); }
    void OnSubobjectDestroyFromReplication(Object& /*Subobject*/) override { Note("OnSubobjectDestroy"); }
    void TornOff() override { Note("TornOff"); }

private:
    void OnHealth(int Old) { Note(fmt::format("Health was {}", Old)); }
    void OnLabel() { Note("Label"); }
    void OnAdded(std::size_t Index, int New) { Note(fmt::format("{} is {}", Index, New)); }
    void OnChanged(std::size_t Index, int Old) { Note(fmt::format("{} was {}", Index, Old)); }
    void OnRemoved(std::size_t Index, int Old) { Note(fmt::format("{} lost {}", Index, Old)); }
    bool IsRed(const PlayerController& Viewer) const { return Viewer.GetPlayerState()->GetPlayerName() == "Red"; }
    bool IsEven(const int& Element, const PlayerController& /*Viewer*/) const { return Element % 2 == 0; }
    bool CanOpen(int Code) { return Code != 9; }
    void OnOpen(int Code) { Note(fmt::format("Open {}", Code)); }
    void OnTell(const std::string& Text) { Note(Text); }
    void OnFlash() { Note("Flash"); }
};

class Hero : public Character, public Hooked {
protected:
    void PossessedBy(Controller& /*NewController*/) override { Note("PossessedBy"); }
    void UnPossessed() override { Note("UnPossessed"); }
    void OnRep_Controller() override { Note("OnRep_Controller"); }
    void OnRep_PlayerState() override { Note("OnRep_PlayerState"); }
};

class Legs : public MovementComponent {
protected:
    void Step(const MovementInput& Taken, Seconds Delta) override { MovementComponent::Step(Taken, Delta); }
    void OnInputTaken() override { MovementComponent::OnInputTaken(); }
};

class Crank : public PredictedComponent<int> {
public:
    Replicated<int> Turns{this, "Turns", rep::Predicted};
    int FirstRuns = 0;

protected:
    void Step(const int& Taken, Seconds /*Delta*/) override {
        Turns += Taken;
        if (Taken != 0 && !IsReplaying()) ++FirstRuns;
    }
    void OnInputTaken() override { Input = 0; }
};

class Mill : public Pawn {
public:
    Ref<Crank> Handle = CreateDefaultSubobject<Crank>("Handle");
};

class Driver : public PlayerController, public Hooked {
protected:
    void OnPossess(Pawn& /*Possessed*/) override { Note("OnPossess"); }
    void OnUnPossess(Pawn& /*Released*/) override { Note("OnUnPossess"); }
    void OnRep_Pawn() override { Note("OnRep_Pawn"); }
};

class Drone : public AIController {
public:
    Drone() { WantsPlayerState = false; }
};

class Record : public PlayerState, public Hooked {
protected:
    void OnRep_Score(int /*OldScore*/) override { Note("OnRep_Score"); }
    void OnRep_PlayerName(const std::string& /*OldName*/) override { Note("OnRep_PlayerName"); }
    void OnCarriedOver(CarryOver Reason) override { Note(Reason == CarryOver::Travel ? "Travel" : "Reconnect"); }
};

class Board : public GameState, public Hooked {
protected:
    void OnRep_MatchState(MatchState /*OldState*/) override { Note("OnRep_MatchState"); }
};

class Doorman : public GameSession, public Hooked {
protected:
    Result<> ApproveLogin(const LoginRequest& Request) override {
        Note("ApproveLogin");
        return GameSession::ApproveLogin(Request);
    }
    void RegisterPlayer(PlayerState& Player) override {
        Note("RegisterPlayer");
        GameSession::RegisterPlayer(Player);
    }
    void UnregisterPlayer(PlayerState& Player) override {
        Note("UnregisterPlayer");
        GameSession::UnregisterPlayer(Player);
    }
};

class Rules : public GameMode, public Hooked {
public:
    Rules() {
        GameSessionClass = ClassOf<Doorman>();
        GameStateClass = ClassOf<Board>();
        PlayerControllerClass = ClassOf<Driver>();
        PlayerStateClass = ClassOf<Record>();
        DefaultPawnClass = ClassOf<Hero>();
        HUDClass = ClassOf<HUD>();
        SpectatorClass = ClassOf<SpectatorPawn>();
        StartPlayersAsSpectators = false;
        DelayedStart = false;
    }

    void RestartPlayer(Controller& Player) override { GameMode::RestartPlayer(Player); }
    Actor* FindPlayerStart(Controller& Player, std::string_view Tag) override {
        return GameMode::FindPlayerStart(Player, Tag);
    }

    LoginRequest LastRequest;

protected:
    void InitGame(const Url& Options) override {
        Note("InitGame");
        DelayedStart = Options.GetFlag("Delayed");
    }
    void InitGameState() override { Note("InitGameState"); }
    void StartPlay() override { GameMode::StartPlay(); }

    Result<> PreLogin(const LoginRequest& Request) override {
        return Request.Name == "Rude" ? Fail("Not you.") : Result<>{};
    }
    void PreLoginAsync(const LoginRequest& Request, std::function<void(Result<>)> Done) override {
        GameMode::PreLoginAsync(Request, std::move(Done));
    }
    Result<PlayerController*> Login(const LoginRequest& Request) override { return GameMode::Login(Request); }
    void InitNewPlayer(PlayerController& /*Player*/, const LoginRequest& Request) override { LastRequest = Request; }
    void PostLogin(PlayerController& /*Player*/) override { Note("PostLogin"); }
    void HandleStartingNewPlayer(PlayerController& Player) override { GameMode::HandleStartingNewPlayer(Player); }
    bool ShouldKeepPawn(PlayerController& /*Leaver*/, Pawn& /*Left*/) override { return true; }
    void Logout(PlayerController& /*Leaver*/) override { Note("Logout"); }

    bool PlayerCanRestart(Controller& Player) override { return GameMode::PlayerCanRestart(Player); }
    Actor* ChoosePlayerStart(Controller& Player) override { return GameMode::ChoosePlayerStart(Player); }
    ClassRef<Pawn> GetDefaultPawnClassForController(Controller& Player) override {
        return GameMode::GetDefaultPawnClassForController(Player);
    }
    Pawn* SpawnDefaultPawnFor(Controller& Player, const Transform& Where) override {
        return GameMode::SpawnDefaultPawnFor(Player, Where);
    }

    void GetSeamlessTravelActorList(std::vector<Actor*>& Travellers) override {
        for (Actor* Each : GetWorld()->GetActorsWithTag("Luggage")) Travellers.push_back(Each);
    }
    void HandleSeamlessTravelPlayer(Controller& /*Player*/) override { Note("HandleSeamlessTravelPlayer"); }
    void PostSeamlessTravel() override { Note("PostSeamlessTravel"); }

    bool ReadyToStartMatch() override { return GameMode::ReadyToStartMatch(); }
    bool ReadyToEndMatch() override { return GameMode::ReadyToEndMatch(); }
    void HandleMatchIsWaitingToStart() override { Note("HandleMatchIsWaitingToStart"); }
    void HandleMatchHasStarted() override { Note("HandleMatchHasStarted"); }
    void HandleMatchHasEnded() override { Note("HandleMatchHasEnded"); }
    void HandleLeavingMap() override { Log().Info("leaving the map"); }
    void HandleMatchAborted() override { Note("HandleMatchAborted"); }
};

class Shell : public GameInstance {
public:
    explicit Shell(Names* InHooks) : Hooks{*InHooks} {}

    Result<> StartGameInstance(std::string_view Where, NetMode Mode) override {
        return GameInstance::StartGameInstance(Where, Mode);
    }

protected:
    void Init() override { Hooks.emplace_back("Init"); }
    void OnStart() override { Hooks.emplace_back("OnStart"); }
    void PostTick(Seconds /*Delta*/) override { Hooks.emplace_back("PostTick"); }
    void Shutdown() override { Hooks.emplace_back("Shutdown"); }

private:
    Names& Hooks;
};

class Backend : public OnlineService, public Hooked {
public:
    void VerifyPlayer(const LoginRequest& Request, std::function<void(Result<std::string>)> Done) override {
        Done("id-" + Request.Name);
    }
    void RegisterPlayer(const PlayerState& Player) override { Note("+" + Player.GetUniqueId()); }
    void UnregisterPlayer(const PlayerState& Player) override { Note("-" + Player.GetUniqueId()); }
};

Game MakeGame() {
    Game Made{"Api", "1.2"};
    Made.SetAssetsFolder("");
    Made.Register<Item>("Item");
    Made.Register<Lamp>("Lamp");
    Made.Register<Crate>("Crate");
    Made.Register<Hero>("Hero");
    Made.Register<Legs>("Legs");
    Made.Register<Crank>("Crank");
    Made.Register<Mill>("Mill");
    Made.Register<Driver>("Driver");
    Made.Register<Drone>("Drone");
    Made.Register<Record>("Record");
    Made.Register<Board>("Board");
    Made.Register<Doorman>("Doorman");
    Made.Register<Rules>("Rules");
    Made.Settings.DefaultGameMode = ClassOf<Rules>();
    Made.AddMap("Yard", R"(Actors = [
        {Class = "PlayerStart", Location = [3, 0, 0], Properties = {PlayerStartTag = "North"}},
        {Class = "Crate", Name = "Placed"}])");
    return Made;
}

/// A world by itself, which has begun play.
struct Alone {
    static ClassRegistry MakeClasses() {
        ClassRegistry Classes;
        Classes.Register<Item>("Item");
        Classes.Register<Lamp>("Lamp");
        Classes.Register<Crate>("Crate");
        return Classes;
    }
    Alone() { Home.BeginPlay(); }

    World Home{MakeClasses(), WorldOptions{.Mode = NetMode::Standalone, .Log = Logger{}, .Seed = 7}};
    Crate& Box = *Home.SpawnActor<Crate>();
};

/// A match in progress with two players, and a crate that Red owns.
struct Duel {
    Duel() {
        REQUIRE(Match.Settle());
        Box.SetOwner(Red.GetServerController());
        REQUIRE(Match.Settle());
    }

    TestMatch Match{MakeGame(), "Yard"};
    TestClient& Red = Match.Join("?Name=Red");
    TestClient& Blue = Match.Join("?Name=Blue");
    Crate& Box = *Match.Server().SpawnActor<Crate>();
    Rules& Mode = *GetGameMode<Rules>(Match.Server());
};

/// Repeats `Step` until it returns true, for what waits on a real socket or a thread.
bool Eventually(const std::function<bool()>& Step) {
    for (int Round = 0; Round < 30'000; ++Round) {
        if (Step()) return true;
        std::this_thread::sleep_for(1ms);
    }
    return false;
}

// The engine.

TEST_CASE("the API of results, numbers and transforms") {
    const Result<int> Failed = Fail("no");
    CHECK(Failed.error() == "no");
    CHECK(ToNumber(ObjectId{7}) == TickNumber{7});
    CHECK(Seconds{500ms}.count() == 0.5);
    CHECK(Codec<Seconds>::Decode(Codec<Seconds>::Encode(2s)) == Seconds{2});

    Random Dice{1};
    CHECK(Dice.Next() == 0x910A2DEC89025CC1U);
    CHECK(Dice.Fraction() < 1);
    CHECK(Dice.Below(3) < 3);
    CHECK(Dice.Chance(1));

    const Transform Parent{.Location = {1, 0, 0}, .Rotation = {1, 0, 0, 0}, .Scale = {2, 2, 2}};
    const Transform Child{{1, 0, 0}};
    CHECK(Child.Within(Parent).Location.x == 3);
    CHECK(Child.Within(Parent).RelativeTo(Parent) == Child);

    const rep::Range Bounds{1, 2.5};
    CHECK(Bounds.Min + Bounds.Max + rep::Step{.Size = 0.5}.Size == 4);
    CHECK(rep::OnRep{&Actor::TearOff}.Callback == &Actor::TearOff);
}

TEST_CASE("the API of URLs") {
    Url Where{"Yard?Rounds=3?listen#North"};
    CHECK(Where.Target == "Yard");
    CHECK(Where.Portal == "North");
    CHECK(Where.HasOption("rounds"));
    CHECK(Where.GetOption("Rounds") == "3");
    CHECK(Where.GetFlag("listen"));
    CHECK(Where.GetIntOption("Rounds", 1) == 3);
    Where.RemoveOption("Rounds");
    Where.SetOption("Name", "a?b");
    CHECK(Where.GetOptions().back().second == "a?b");
    CHECK(Where.ToString() == "Yard?listen?Name=a%3Fb#North");
    CHECK(Url{}.ToString().empty());
}

TEST_CASE("the API of logging") {
    Names Lines;
    const Logger Log =
        Logger::ToCallback(LogLevel::Info, [&Lines](LogLevel, std::string_view Text) { Lines.emplace_back(Text); });
    Log.Debug("{}", 0);
    Log.Info("{}", 1);
    Log.Warning("{}", 2);
    Log.Error("{}", 3);
    CHECK(Lines == Names{"1", "2", "3"});
    Logger::ToConsole(LogLevel::Off, "label").Error("unseen");
    Logger::ToConsole().Debug("unseen");
    Logger{std::make_shared<spdlog::logger>("sinkless")}.Info("unseen");
}

TEST_CASE_METHOD(Alone, "the API of classes and Refs") {
    const ClassRegistry& Classes = Home.GetClasses();
    CHECK(Classes.Validate());
    const Class& Found = *Classes.Find("crate");
    CHECK(&Found == Classes.Find(ClassOf<Crate>()));
    CHECK(&Found == &Box.GetClass());
    CHECK(Found.GetName() == "Crate");
    CHECK(Cast<Crate>(Found.GetDefaultObject())->Weight == 10);
    CHECK((Found.As<Actor>() == ClassRef<Actor>{ClassOf<Crate>()}));
    CHECK_FALSE(Found.As<Item>());
    CHECK_FALSE(ClassRef<Actor>{nullptr});

    const Ref<Crate> Held = &Box;
    const Ref<Actor> Base = Held;
    CHECK(Cast<Crate>(Base.Get()) == Held.Get());
    CHECK(&*Held == static_cast<Crate*>(Held));
    CHECK(Held->Destroy());
    CHECK_FALSE(Base);
    CHECK((Held == Ref<Crate>{nullptr}));
}

TEST_CASE_METHOD(Alone, "the API of delegates") {
    Delegate<int> Event;
    int Sum = 0;
    Subscription Handle;
    Handle = Event.Add([&Sum](int Value) { Sum += Value; });
    Event.Add(&Box, [&Sum](int Value) { Sum += 10 * Value; });
    Event.Broadcast(1);
    Handle.Reset();
    Event.Remove(&Box);
    Event.Broadcast(1);
    CHECK(Sum == 11);

    Delegate<std::string> Named;
    Named.Add(&Box, &Crate::Note);
    Named.Broadcast("Heard");
    CHECK(Box.Hooks.back() == "Heard");
}

TEST_CASE_METHOD(Alone, "the API of a world") {
    Names Events;
    Home.OnActorSpawned.Add(&Box, [&Events](Actor&) { Events.emplace_back("spawned"); });
    Home.OnActorBeginPlay.Add(&Box, [&Events](Actor&) { Events.emplace_back("begun"); });
    const Subscription Ends =
        Home.OnActorEndPlay.Add([&Events](Actor&, EndPlayReason) { Events.emplace_back("ended"); });
    Crate* Later = Home.SpawnActorDeferred<Crate>({}, [](Crate& New) { New.Tags = Names{"Later"}; });
    Later->OnDestroyed.Add(&Box, [&Events](Actor&) { Events.emplace_back("destroyed"); });
    CHECK_FALSE(Later->HasActorBegunPlay());
    Later->FinishSpawning();
    CHECK(Later->ActorHasTag("Later"));
    CHECK(Home.GetActorsWithTag<Crate>("Later") == std::vector{Later});
    CHECK(Home.GetActors<Crate>() == std::vector{&Box, Later});
    CHECK(Home.FindActor<Crate>() == &Box);
    CHECK(Home.FindActor("Nobody") == nullptr);
    CHECK(Home.FindObject(Box.GetId()) == &Box);
    Later->Destroy();
    CHECK(Later->IsBeingDestroyed());
    CHECK(Events == Names{"spawned", "begun", "ended", "destroyed"});
    CHECK(Later->Hooks == Names{"PostActorCreated", "OnConstruction", "PreInitializeComponents",
                                "PostInitializeComponents", "BeginPlay", "EndPlay"});

    CHECK(Home.SpawnActor(ClassOf<Actor>(), {}, [](Actor&) {}));
    CHECK(Home.SpawnActorDeferred(ClassOf<Actor>()));
    Home.Tick(500ms);
    CHECK(Home.HasBegunPlay());
    CHECK(Home.GetNetMode() == Box.GetNetMode());
    CHECK(Home.GetMapName().empty());
    CHECK(Home.GetTime() == 500ms);
    CHECK(Home.GetServerTick() == 1);
    CHECK(Home.GetRandom().Next() == Random{7}.Next());
    CHECK(&Home.Log() == &Box.Log());
}

TEST_CASE_METHOD(Alone, "the API of ticks, timers and life spans") {
    TickFunction& Ticking = Box.PrimaryActorTick;
    CHECK(Ticking.AddPrerequisite(Box.Light->PrimaryComponentTick));
    Ticking.RemovePrerequisite(Box.Light->PrimaryComponentTick);
    Home.Tick(1s);
    CHECK(Box.Hooks.back() == "Tick");
    Ticking.SetEnabled(false);
    CHECK_FALSE(Ticking.IsEnabled());

    TimerManager& Timers = Home.GetTimerManager();
    TimerHandle Handle;
    int Fired = 0;
    Timers.SetTimer(Handle, Box, 1s, [&Fired] { ++Fired; }, TimerMode::Loop, 2s);
    Timers.Delay(Box, 1s, [&Fired] { Fired += 10; });
    Timers.PauseTimer(Handle);
    CHECK_FALSE(Timers.IsTimerActive(Handle));
    Timers.UnPauseTimer(Handle);
    CHECK(Timers.GetTimerRemaining(Handle) == 2s);
    Home.Tick(3s);
    CHECK(Fired == 12);
    Timers.ClearTimer(Handle);
    Timers.SetTimer(Handle, Box, 1s, [] {});
    Timers.ClearAllTimers(Box);
    CHECK(Timers.GetTimerRemaining(Handle) == -1s);

    CHECK(Home.SpawnActor<Actor>({}, [](Actor& New) { New.InitialLifeSpan = 5s; })->GetLifeSpan() == 5s);
    Box.SetLifeSpan(1s);
    Home.Tick(5s);
    CHECK(Home.GetActors().empty());
}

TEST_CASE_METHOD(Alone, "the API of components and subobjects") {
    Lamp* Spare = Box.NewComponent<Lamp>();
    CHECK_FALSE(Spare->IsRegistered());
    Spare->RegisterComponent();
    CHECK((Spare->IsActive() && Spare->HasBegunPlay()));
    Home.Tick(1s);
    Spare->Deactivate();
    Spare->Activate(true);
    Spare->UnregisterComponent();
    CHECK(Spare->DestroyComponent(true));
    CHECK(Spare->Hooks == Names{"OnRegister", "OnActivated", "InitializeComponent", "BeginPlay", "TickComponent",
                                "OnDeactivated", "OnActivated", "EndPlay", "UninitializeComponent", "OnUnregister",
                                "OnComponentDestroyed"});

    Lamp* Added = Box.AddComponent<Lamp>([](Lamp& New) { New.Watts = 60; });
    CHECK(Added->GetOwner() == &Box);
    CHECK(Box.GetComponents<Lamp>() == std::vector{Box.Light.Get(), Added});
    CHECK(Box.FindComponent<Lamp>()->GetName() == "Light");
    CHECK(Box.NewComponent(ClassOf<ActorComponent>()));
    CHECK(Box.SetRootComponent(Added));
    CHECK(Box.GetRootComponent() == Added);

    Item* Coin = Box.NewSubobject<Item>(rep::OwnerOnly);
    Item* Purse = Box.NewSubobject(ClassOf<Item>());
    CHECK(Coin->MoveTo(*Purse));
    CHECK(Coin->GetOuter() == Purse);
    CHECK(Coin->GetActor() == &Box);
    CHECK(Coin->GetWorld() == &Home);
    CHECK(Purse->GetSubobjects<Item>() == std::vector{Coin});
    CHECK(Box.Lid->GetPath() == "Crate#1.Lid");
}

TEST_CASE_METHOD(Alone, "the API of places and attachment") {
    const glm::quat Level{1, 0, 0, 0};
    Box.SetActorTransform({{1, 0, 0}});
    Box.SetActorLocation({2, 0, 0});
    Box.SetActorRotation(Level);
    CHECK((Box.GetActorTransform() == Transform{Box.GetActorLocation(), Box.GetActorRotation()}));

    Lamp& Light = *Box.Light;
    Light.SetWorldTransform({{5, 0, 0}});
    Light.SetWorldLocation({6, 0, 0});
    Light.SetWorldRotation(Level);
    CHECK(Light.GetRelativeTransform().Location.x == 4);
    Light.SetRelativeTransform({});
    Light.SetRelativeLocation({1, 0, 0});
    Light.SetRelativeRotation(Level);
    Light.SetRelativeScale({2, 2, 2});
    CHECK(Light.GetWorldTransform().Location.x == 3);
    Light.SetAbsolute(true, false, false);
    CHECK(Light.GetWorldLocation().x == 1);

    const AttachmentRules Attach{AttachmentRule::KeepWorld, AttachmentRule::SnapToTarget, AttachmentRule::KeepRelative};
    const DetachmentRules Detach{DetachmentRule::KeepWorld, DetachmentRule::KeepRelative, DetachmentRule::KeepWorld};
    CHECK((Attach.Location != Attach.Rotation && Attach.Scale == AttachmentRule::KeepRelative));
    CHECK((Detach.Location != Detach.Rotation && Detach.Scale == DetachmentRule::KeepWorld));
    Actor& Rider = *Home.SpawnActor<Actor>();
    CHECK(Rider.AttachToComponent(&Light, Attach));
    CHECK(Rider.GetRootComponent()->IsAttachedTo(*Box.GetRootComponent()));
    CHECK(Light.GetAttachChildren() == std::vector{Rider.GetRootComponent()});
    Rider.DetachFromActor(Detach);
    CHECK(Rider.AttachToActor(&Box, SnapToTargetNotIncludingScale));
    CHECK(Rider.GetAttachParentActor() == &Box);
    Light.DetachFromComponent(DetachmentRule::KeepWorld);
    CHECK(Light.GetAttachParent() == nullptr);
    CHECK(Light.AttachToComponent(Rider.GetRootComponent(), AttachmentRule::KeepRelative));
}

TEST_CASE_METHOD(Alone, "the API of properties") {
    std::vector<int> Seen;
    const Subscription Watching = Box.Health.Observe([&Seen](const int& Now) { Seen.push_back(Now); });
    Replicated<int>& Health = Box.Health;
    Health = Box.Weight;
    ((((Health += 5) -= 3) *= 4) /= 2) %= 13;
    ((((Health |= 4) &= 14) ^= 1) <<= 2) >>= 1;
    ++Health;
    --Health;
    CHECK(Health++ == 30);
    CHECK(Health-- == 31);
    CHECK(Health.Get() + *Health + Health == 90);
    CHECK(fmt::format("{:03}", Health) == "030");
    Home.Tick(1s);
    CHECK(Seen == std::vector{100, 30});

    Box.Grade.Modify([](Stats& Held) { Held.Level = 2; });
    CHECK(Box.Grade->Level == 2);
    Box.Label = "b";
    CHECK((Box.Label == "b" && Box.Label < std::string{"c"} && Box.Label + "c" == "bc"));
    Box.Aim = glm::vec3{2.0F};
    CHECK((-Box.Aim - (Box.Aim * 2.0F) + (Box.Aim / 2.0F)).x == -5);
    CHECK_FALSE(Box.Next);
    Box.Next = &Box;
    const Ref<Crate> Copy = Box.Next;
    CHECK((Box.Next == &Box && Box.Next->Weight == Copy->Weight));
}

TEST_CASE_METHOD(Alone, "the API of collections") {
    ReplicatedArray<int>& Cards = Box.Cards;
    CHECK((Cards.Add(1) && Cards.Add(3) && Cards.Insert(1, 2) && Cards.Set(0, 4)));
    CHECK(Cards.Modify(2, [](int& Held) { Held *= 2; }));
    CHECK(std::vector<int>(Cards.begin(), Cards.end()) == std::vector{4, 2, 6});
    CHECK((Cards.Num() == 3 && Cards[1] == 2 && Cards.Contains(6) && Cards.IndexOf(6) == 2));
    CHECK((Cards.Remove(2) && Cards.RemoveAt(0)));
    CHECK(Cards.Get() == std::vector{6});
    CHECK(Cards.RemoveIf([](int Each) { return Each > 5; }) == 1);

    ReplicatedMap<std::string, int>& Ammo = Box.Ammo;
    CHECK((Ammo.Set("Bolts", 1) && Ammo.Modify("Arrows", [](int& Held) { Held += 5; })));
    CHECK((Ammo.Remove("Bolts") && Ammo.Contains("Arrows") && *Ammo.Find("Arrows") == 5));
    ElementChange<std::string, int> Last{};
    const Subscription Watching =
        Ammo.Observe([&Last](const ReplicatedMap<std::string, int>::Change& Each) { Last = Each; });
    CHECK((Last.Kind == ChangeKind::Added && Last.Key == "Arrows" && Last.Old == 0 && Last.New == 5));
    Ammo.Clear();
    CHECK(Ammo.IsEmpty());
}

// Replication.

TEST_CASE_METHOD(Duel, "the API of replicated values and notifies") {
    Box.Health = 40;
    Box.Label = "Tea";
    Box.Aim = glm::vec3{1.1F};
    Box.Grade = Stats{3, 2};
    Box.Charge = Percent{80};
    Box.Fuse = Seconds{2};
    Box.Next = Match.Server().FindActor<Crate>("Placed");
    Box.Drops = ClassOf<Crate>();
    for (const int Each : {1, 2}) CHECK((Box.Cards.Add(Each) && Box.Evens.Add(Each)));
    REQUIRE(Match.Settle());
    Box.Cards.Set(0, 5);
    Box.Cards.RemoveAt(1);
    REQUIRE(Match.Settle());

    const Crate& Copy = *Blue.Replica(&Box);
    CHECK(Copy.Aim->x == 1);
    CHECK((Copy.Grade->Level == 3 && Copy.Charge->Value == 80 && Copy.Fuse && Copy.Drops));
    CHECK(Copy.Next.Get() == Blue.Replica(Box.Next));
    CHECK(Copy.Evens.Get() == std::vector{2});
    CHECK(Copy.Lacks({"PostNetInit", "Health was 100", "Label", "1 is 2", "0 was 1", "1 lost 2", "PostRepNotifies"}) ==
          Names{});
    CHECK(Box.Lacks({"Health was 100"}) == Names{});
    CHECK(Box.Next->Hooks.front() == "PostLoad");
    CHECK(Copy.GetServerTick() <= Box.GetServerTick());
}

TEST_CASE_METHOD(Duel, "the API of conditions, ownership and roles") {
    Box.Mine = Box.Theirs = Box.Simulated = Box.Autonomous = Box.First = Box.FirstOrMine = Box.ForRed = 1;
    Box.SetInstigator(&Box);
    REQUIRE(Match.Settle());
    const auto Read = [](const Crate* Of) {
        return std::vector<int>{Of->Mine,  Of->Theirs,      Of->Simulated, Of->Autonomous,
                                Of->First, Of->FirstOrMine, Of->ForRed};
    };
    Crate* Copy = Red.Replica(&Box);
    CHECK(Read(Copy) == std::vector{1, 0, 1, 0, 0, 1, 1});
    CHECK(Read(Blue.Replica(&Box)) == std::vector{0, 1, 1, 0, 0, 0, 0});
    CHECK((Copy->IsLocallyOwned() && !Copy->HasAuthority() && Copy->GetIsReplicated()));
    CHECK(Copy->GetOwner() == Red.GetController());
    CHECK(Copy->GetInstigator() == Copy);
    CHECK(Copy->GetLocalRole() == Box.GetRemoteRole());

    Item* Coin = Box.NewSubobject<Item>();
    Coin->SetNetCondition(rep::OwnerOnly);
    Coin->SetNetCondition([](const Actor& /*Viewer*/) { return true; });
    REQUIRE(Match.Settle());
    CHECK((Red.Replica(Coin) && !Blue.Replica(Coin)));
    Coin->SetIsReplicated(false);
    Box.SetOwner(nullptr);
    REQUIRE(Match.Settle());
    Box.TearOff();
    REQUIRE(Match.RunUntil([Copy] { return Copy->IsTornOff(); }));
    CHECK(Copy->Lacks({"OnGainedOwnership", "OnLostOwnership", "OnSubobjectCreated", "OnSubobjectDestroy",
                       "TornOff"}) == Names{});
}

TEST_CASE_METHOD(Duel, "the API of RPCs") {
    CHECK(Red.Replica(&Box)->Open(3) == CallResult::Sent);
    CHECK(Blue.Replica(&Box)->Open(4) == CallResult::NotOwner);
    CHECK(Box.Open(9) == CallResult::Invalid);
    CHECK(Box.Tell("Hello") == CallResult::Sent);
    CHECK(Box.Flash() == CallResult::Sent);
    REQUIRE(Match.Settle());
    CHECK(Box.Lacks({"Open 3", "Open 4", "Flash"}) == Names{"Open 4"});
    CHECK(Red.Replica(&Box)->Lacks({"Hello", "Flash"}) == Names{});
}

TEST_CASE_METHOD(Duel, "the API of relevancy and scheduling") {
    PlayerController& Viewer = *Blue.GetServerController();
    const auto IsSeen = [this] { return Match.Settle() && Blue.Replica(&Box) != nullptr; };
    Box.SetOnlyRelevantToOwner(true);
    CHECK_FALSE(IsSeen());
    Box.SetOnlyRelevantToOwner(false);
    Box.JoinVisibilityGroup("Room");
    CHECK_FALSE(IsSeen());
    Box.LeaveVisibilityGroup("Room");
    Box.SetNetCullDistance(Box.GetNetCullDistance() / 3);
    Box.SetActorLocation({100, 0, 0});
    CHECK_FALSE(IsSeen());
    CHECK(Why(Box, Viewer) == Match.Why(Box, Blue));
    Viewer.SetViewTarget(&Box);
    CHECK((Viewer.GetViewTarget() == &Box && IsSeen()));
    Box.SetRelevancyRule([](const Actor& /*Viewer*/) { return false; });
    CHECK_FALSE(IsSeen());
    Box.SetRelevancyRule({});
    Box.SetUseOwnerRelevancy(false);
    Box.SetAlwaysRelevant(true);
    Box.SetVisibleByDefault(false);
    CHECK_FALSE(IsSeen());
    Box.SetVisibleTo(Viewer, true);
    Box.SetNetPriority(2);
    Box.SetNetUpdateFrequency(1);
    Box.ForceNetUpdate();
    Box.ReplicateWith(*Viewer.GetPawn());
    Box.StopReplicatingWith(*Viewer.GetPawn());
    CHECK(IsSeen());
}

// The framework.

TEST_CASE_METHOD(Duel, "the API of players and possession") {
    auto& Player = *Red.GetServerController<Driver>();
    auto& State = *Player.GetPlayerState<Record>();
    auto& Body = *Player.GetPawn<Hero>();
    State.Score = 3;
    State.SetPlayerName(std::string(30, 'x'));
    CHECK(State.GetPlayerName().size() == PlayerState::MaxNameLength);
    CHECK((State.GetPlayerId() == 1 && State.GetUniqueId().empty() && State.GetPing() < 1s && !State.IsABot()));
    CHECK((State.GetPawn() == &Body && State.GetController() == &Player));
    CHECK((Body.GetPlayerState() == &State && Body.GetController() == &Player));
    CHECK((!Player.IsLocalController() && !Player.GetAddress().empty() && Red.Replica(&Body)->IsLocallyControlled()));
    CHECK(Red.Replica(&Body)->Lacks({"OnRep_Controller", "OnRep_PlayerState"}) == Names{});

    auto& Own = *Red.GetController<Driver>();
    CHECK(Own.GetHUD()->GetPlayerController() == &Own);
    CHECK(Own.GetLocalPlayer() == Red.GetGameInstance().GetLocalPlayer());
    Player.UnPossess();
    State.SetIsSpectator(true);
    REQUIRE(Match.Settle());
    CHECK((State.IsSpectator() && !State.IsOnlyASpectator() && Own.GetSpectatorPawn()));
    CHECK(Player.Possess(Body));
    CHECK(Body.Lacks({"PossessedBy", "UnPossessed"}) == Names{});
    CHECK(Player.Lacks({"OnPossess", "OnUnPossess"}) == Names{});
    CHECK(Own.Lacks({"OnRep_Pawn"}) == Names{});
    CHECK(Red.Replica(&State)->Lacks({"OnRep_Score", "OnRep_PlayerName"}) == Names{});

    CHECK(Mode.AddBot("Robot")->GetPlayerState()->IsABot());
    Drone& Bot = *Mode.AddBot<Drone>();
    CHECK(Bot.GetPlayerState() == nullptr);
    Bot.UnPossess();
    Mode.RestartPlayerAtTransform(Bot, {{7, 0, 0}});
    CHECK(Bot.GetPawn()->GetActorLocation().x == 7);
    const auto* Start = Cast<PlayerStart>(Mode.FindPlayerStart(Bot, "North"));
    CHECK((Start->PlayerStartTag == "North" && Start->ClearRadius == 1.0F));
}

TEST_CASE("the API of a match and its state") {
    TestMatch Match{MakeGame(), "Yard?Delayed"};
    TestClient& Red = Match.Join();
    REQUIRE(Match.Settle());
    auto& Mode = *GetGameMode<Rules>(*Red.GetServerController());
    CHECK(Mode.GetMatchState() == MatchState::WaitingToStart);
    Mode.StartMatch();
    CHECK(Mode.IsMatchInProgress());
    CHECK((Mode.GetNumPlayers() == 1 && Mode.GetNumSpectators() == 0));
    Mode.EndMatch();
    Mode.AbortMatch();
    REQUIRE(Match.Settle());
    CHECK(Mode.Hooks == Names{"InitGame", "InitGameState", "HandleMatchIsWaitingToStart", "PostLogin",
                              "HandleMatchHasStarted", "HandleMatchHasEnded", "HandleMatchAborted"});

    const GameStateBase& Shared = *GetGameState(*Red.GetWorld());
    CHECK((Shared.HasBegunPlay() && Shared.GetPlayers<Record>().size() == 1 && Shared.GetServerWorldTime() > 0s));
    const Board& State = *GetGameState<Board>(Shared);
    CHECK(State.GetMatchState() == MatchState::Aborted);
    CHECK(State.Lacks({"OnRep_MatchState"}) == Names{});
    CHECK(static_cast<GameModeBase*>(GetGameMode(*Red.GetWorld())) == nullptr);
}

TEST_CASE_METHOD(Duel, "the API of logins, kicks and bans") {
    auto& Session = *Mode.GetGameSession<Doorman>();
    Session.SetMaxPlayers(2);
    Session.SetMaxSpectators(1);
    Session.SetPassword("sesame");
    CHECK((Session.GetMaxPlayers() == 2 && Session.GetMaxSpectators() == 1 && Session.AtCapacity(false)));
    const TestClient& Rude = Match.Join("?Name=Rude?Password=sesame?SpectatorOnly");
    REQUIRE(Match.Settle());
    CHECK(Rude.GetFailure() == "Not you.");
    const TestClient& Fan = Match.Join("?Name=Fan?Password=sesame?SpectatorOnly#North");
    REQUIRE(Match.Settle());
    const LoginRequest& Request = Mode.LastRequest;
    CHECK((Request.Options.Portal == "North" && Request.Name == "Fan" && Request.UniqueId.empty()));
    CHECK((Request.SpectatorOnly && !Request.IsLocal && !Request.IsReconnect));
    CHECK(Request.Address == Fan.GetServerController()->GetAddress());

    std::optional<NetworkFailure> Cause;
    const Subscription Failures =
        Red.GetGameInstance().OnNetworkFailure.Add([&Cause](NetworkFailure Code, const std::string&) { Cause = Code; });
    CHECK(Session.KickPlayer(*Red.GetServerController(), "Bye."));
    CHECK(Session.BanPlayer(*Blue.GetServerController(), "Cheat."));
    REQUIRE(Match.Settle());
    CHECK(Cause == NetworkFailure::Kicked);
    const Ban Entry = Session.GetBans().at(0);
    CHECK((Entry.Name == "Blue" && Entry.UniqueId.empty() && Entry.Reason == "Cheat."));
    CHECK(Session.Unban(Entry.Address));
    CHECK(Session.Hooks.back() == "UnregisterPlayer");
    CHECK(Mode.Hooks.back() == "Logout");
    const auto& Online = dynamic_cast<LocalOnlineService&>(Match.GetGameInstance().GetOnlineService());
    CHECK(Online.GetRegisteredPlayers() == std::set{3});
}

TEST_CASE_METHOD(Duel, "the API of reconnecting, travelling and draining") {
    GameInstance& Server = Match.GetGameInstance();
    CHECK_FALSE(Red.GetGameInstance().GetReconnectSecret().empty());
    Red.Leave();
    REQUIRE(Match.Settle());
    Server.BeginDraining();
    CHECK(Server.IsDraining());
    Red.Rejoin();
    REQUIRE(Match.Settle());

    Names Maps;
    const Subscription Before = Server.PreLoadMap.Add([&Maps](const std::string& Name) { Maps.push_back(Name); });
    const Subscription After = Server.PostLoadMap.Add([&Maps](World& Home) { Maps.push_back(Home.GetMapName()); });
    Box.Tags = Names{"Luggage"};
    REQUIRE(Server.ServerTravel("Yard"));
    REQUIRE(Match.Settle());
    CHECK(Maps == Names{"Yard", "Yard"});
    CHECK(Match.CountLogged("leaving the map") == 1);
    CHECK(Match.Server().GetActorsWithTag("Luggage").size() == 1);
    CHECK(GetGameMode<Rules>(Match.Server())->Lacks({"HandleSeamlessTravelPlayer", "PostSeamlessTravel"}) == Names{});
    CHECK(Red.GetServerController()->GetPlayerState<Record>()->Lacks({"Reconnect", "Travel"}) == Names{});
}

TEST_CASE("the API of a game and its settings") {
    Game Made = MakeGame();
    Made.Settings = GameSettings{.DefaultMap = "Yard",
                                 .DefaultGameMode = ClassOf<Rules>(),
                                 .TickRate = 60,
                                 .MaxPlayers = 4,
                                 .MaxSpectators = 1,
                                 .BytesPerSecond = 50'000,
                                 .CullMargin = 1,
                                 .BanFile = "",
                                 .ConnectTimeout = 5s,
                                 .LoginTimeout = 5s,
                                 .ReconnectTimeout = 5s,
                                 .MaxInactivePlayers = 4,
                                 .MaxRewind = 500ms,
                                 .Encryption = true,
                                 .Limits = NetLimits{.ClientMessageBytes = 1 << 20,
                                                     .ServerMessageBytes = 1 << 20,
                                                     .StringBytes = 1000,
                                                     .Elements = 1000,
                                                     .Nesting = 8,
                                                     .Objects = 1000,
                                                     .ClientCallsPerSecond = 100,
                                                     .ClientBytesPerSecond = 10'000,
                                                     .RelayedCallsPerSecond = 100,
                                                     .RelayedBytesPerSecond = 10'000,
                                                     .QueuedCalls = 100,
                                                     .QueuedCallBytes = 10'000,
                                                     .AckTimeout = 10s,
                                                     .ConnectionsPerAddress = 2,
                                                     .Handshakes = 8,
                                                     .HandshakeTimeout = 5s,
                                                     .LogLinesPerSecond = 10}};
    CHECK(Made.Validate());
    CHECK(Made.ReadSettings()->TickRate == 60);
    CHECK((Made.GetName() == "Api" && Made.GetVersion() == "1.2" && Made.GetAssetsFolder().empty()));
    CHECK(Made.GetClasses().Find("PlayerStart"));

    Made.AddCommand(
        ConsoleCommand{.Name = "echo",
                       .Arguments = "WORD",
                       .Help = "Says it back",
                       .Run = [](GameInstance&, const Names& Words) -> Result<std::string> { return Words[0]; }});
    const GameInstancePtr Instance = Made.CreateInstance().value();
    CHECK(RunCommand(*Instance, "echo hi") == "hi");
    CHECK((Instance->GetGame().GetName() == "Api" && Instance->GetSettings().MaxPlayers == 4));
}

TEST_CASE("the API of an instance and its local players") {
    Names Hooks;
    Game Made = MakeGame();
    Made.SetInstanceClass<Shell>(&Hooks);
    std::unique_ptr<GameInstance, GameInstance::Deleter> Instance = Made.CreateInstance().value();
    LocalPlayer& Player = *Instance->AddLocalPlayer("?Name=Red").value();
    int Changes = 0;
    const Subscription Controllers = Player.OnControllerChanged.Add([&Changes](PlayerController*) { ++Changes; });
    const Subscription Pawns = Player.OnPawnChanged.Add([&Changes](Pawn*) { ++Changes; });
    REQUIRE(Instance->StartGameInstance("Yard", NetMode::Standalone));
    Instance->Tick(100ms);
    CHECK(Changes == 2);
    CHECK(Player.Options.GetOption("Name") == "Red");
    CHECK(Player.GetPawn<Hero>() == Player.GetPlayerController()->GetPawn());
    CHECK(Instance->GetLocalPlayers() == std::vector{Instance->GetLocalPlayer(0)});
    CHECK(GetGameInstance<Shell>(*Instance->GetWorld()) == Instance.get());
    CHECK(GetGameInstance(*Player.GetPawn()) == Instance.get());
    CHECK(Instance->LoadMap("Yard"));
    Instance->Log().Info("unseen");
    Instance.reset();
    CHECK(Hooks == Names{"Init", "OnStart", "PostTick", "Shutdown"});
}

TEST_CASE("the API of hosting and connecting") {
    static_assert(DefaultPort == 7777);
    const KeyPair Keys = MakeKeyPair();
    const GameInstancePtr Server = MakeGame()
                                       .CreateInstance(InstanceOptions{.Log = Logger{},
                                                                       .Seed = 2,
                                                                       .BindAddress = "127.0.0.1",
                                                                       .Port = 0,
                                                                       .Link = std::nullopt,
                                                                       .Settings = GameSettings{},
                                                                       .Keys = {Keys.Secret}})
                                       .value();
    const auto Online = std::make_shared<Backend>();
    Server->SetOnlineService(Online);
    REQUIRE(Server->Host("Yard", NetMode::DedicatedServer));
    CHECK(Server->GetPublicKey() == Keys.Public);

    const GameInstancePtr Client = MakeGame().CreateInstance().value();
    const auto Step = [&] {
        Server->Tick(2ms);
        Client->Tick(2ms);
    };
    REQUIRE(Client->Connect(fmt::format("127.0.0.1:{}?Name=Red?ServerKey={}", Server->GetListenPort(), Keys.Public)));
    REQUIRE(Eventually([&] { return Step(), Client->GetConnectionState() == ConnectionState::Connected; }));
    const ConnectionStats Seen = Client->GetConnectionStats();
    CHECK((Seen.RoundTrip >= 0s && Seen.Frames <= Seen.FrameBytes));
    Client->SetLink({.Latency = 1ms});
    CHECK(Client->GetLink() == LinkConditions{.Latency = 1ms});
    Client->Disconnect("Bye.");
    REQUIRE(Eventually([&] { return Step(), Online->Hooks.size() == 2; }));
    CHECK(Online->Hooks == Names{"+id-Red", "-id-Red"});
}

TEST_CASE("the API of join tokens") {
    const KeyPair Own = MakeKeyPair();
    const KeyPair Issuer = MakeKeyPair();
    TestMatch Match{
        MakeGame(), "", {.Keys = ServerKeys{.Secret = Own.Secret, .TokenKey = Issuer.Public, .ServerId = "eu"}}};
    const JoinToken Token{
        .UniqueId = "ann", .ServerId = "eu", .ServerKey = Own.Public, .Expiry = std::chrono::system_clock::now() + 1h};
    const TestClient& Ann = Match.Join("?Token=" + Token.Sign(Issuer.Secret).value());
    REQUIRE(Match.Settle());
    REQUIRE(Ann.IsPlaying());
    CHECK(Ann.GetServerController()->GetPlayerState()->GetUniqueId() == "ann");
}

TEST_CASE("the API of a whole program") {
    const std::function<int(const Game&, int, char**)> Main = GENERATE(
#ifdef TROUPE_HAS_HOSTING
        &RunHosted,
#endif
        &Run);
    Names Words{"api", "standalone", "Yard", "--for", "0", "--log-level", "off", "--no-session-service"};
    std::vector<char*> Arguments;
    for (std::string& Each : Words) Arguments.push_back(Each.data());
    CHECK(Main(MakeGame(), static_cast<int>(Arguments.size()), Arguments.data()) == 0);
}

// Movement.

TEST_CASE_METHOD(Duel, "the API of a character's movement") {
    Hero& Body = *Red.GetServerController()->GetPawn<Hero>();
    MovementComponent& Moves = *Body.Movement;
    Moves.MaxSpeed = 2.0F;
    Moves.Acceleration = 100.0F;
    Moves.JumpSpeed = 4.0F;
    Moves.Gravity = 10.0F;
    Moves.FloorHeight = 0.0F;
    MovementInput Acted{.Direction = {}, .Yaw = std::nullopt, .Jump = false, .Actions = 0};
    Moves.BeforeMove = [&Acted](const MovementInput& Taken, Seconds) {
        if (Taken.Actions != 0) Acted = Taken;
    };
    Moves.Collide = [](glm::vec3 /*From*/, glm::vec3 To) { return To; };
    REQUIRE(Match.Settle());

    MovementComponent& Own = *Red.Replica(Body.Movement);
    Own.Move({1, 0});
    Own.Face(0);
    Own.Jump();
    Own.Act(2);
    REQUIRE(Match.RunUntil([&Moves] { return Moves.IsFalling(); }));
    CHECK((Acted.Direction.x == 1 && Acted.Yaw && Acted.Jump && Acted.Actions == 2));
    CHECK(Moves.Velocity->x == Approx(2));
}

TEST_CASE_METHOD(Duel, "the API of prediction") {
    Mill& Body = *Match.Server().SpawnActor<Mill>();
    Red.GetServerController()->Possess(Body);
    Match.RunFor(1s);
    Crank& Own = *Red.Replica(Body.Handle);
    Own.SmoothingTime = 0s;
    Own.Input = 5;
    Match.RunFor(1s);
    CHECK((Own.Turns == 5 && Body.Handle->Turns == 5));
    CHECK((Own.FirstRuns == 1 && Own.GetCorrectionCount() == 0));
}

TEST_CASE_METHOD(Duel, "the API of interpolation and rewinding") {
    Hero& Body = *Red.GetServerController()->GetPawn<Hero>();
    InterpolationComponent& History = *Body.Interpolation;
    History.MaxExtrapolation = 50ms;
    History.ExtraDelay = 0s;
    History.SnapDistance = 2;
    const RenderTime Before = GetRenderTime(Match.Server());
    Match.Step(2);
    History.Teleport({{20, 0, 0}});
    Match.RunFor(500ms);
    CHECK(GetRewoundTransform(Body, Before).Location.x == Approx(3));
    const Hero& Copy = *Blue.Replica(&Body);
    CHECK(GetRenderTransform(Copy).Location.x == Approx(20));
    CHECK(GetRenderTransform(Copy, GetRenderTime(*Blue.GetWorld()) + 5ms).Location.x == Approx(20));
    const std::chrono::time_point<ServerClock, Seconds> When{2s};
    CHECK(Codec<RenderTime>::Decode(Codec<RenderTime>::Encode(When)) == When);
}

// The test harness.

TEST_CASE("the API of a test match") {
    TestMatch Match{MakeGame(), "Yard",
                    TestOptions{.Seed = 3,
                                .Latency = 20ms,
                                .Jitter = 5ms,
                                .Loss = 0.1,
                                .Duplication = 0.1,
                                .Reordering = 0.1,
                                .Listen = true,
                                .BytesPerSecond = 50'000,
                                .TickRate = 50,
                                .FirstTick = 100,
                                .FirstId = ObjectId{100},
                                .RealSockets = false,
                                .PrintLog = false,
                                .Encrypted = true,
                                .Keys = {}}};
    int Ticks = 0;
    const Subscription Counting = Match.OnServerTick.Add([&Ticks] { ++Ticks; });
    Match.Step();
    Match.RunFor(80ms);
    CHECK(Ticks == 5);
    CHECK(Match.GetTime().count() == Approx(0.1));
    CHECK_THAT(Match.GetAddress(), ContainsSubstring(":7777"));

    const TestClient& Stranger = Match.Join("", Game{"Other"});
    Match.Join();
    Match.SetLink({});
    REQUIRE(Match.Settle(30s));
    CHECK_FALSE(Stranger.IsPlaying());
    CHECK(Match.Differences() == Names{});
    CHECK_FALSE(Match.RunUntil([] { return false; }, 100ms));
    Match.Server().Log().Warning("Mind the gap");
    const LogLine& Last = Match.GetLog().back();
    CHECK((Last.Level == LogLevel::Warning && Last.Peer == "Server" && Last.Text == "Mind the gap"));
    CHECK(Match.Warnings().back() == "Server: Mind the gap");
}

TEST_CASE_METHOD(Duel, "the API of a test client") {
    CHECK(Red.GetName() == "Red");
    int Frames = 0;
    std::size_t Packets = 0;
    const Subscription Framing = Red.OnFrame.Add([&Frames] { ++Frames; });
    const Subscription Tapping = Red.OnPacket.Add([&Packets](Direction, std::span<const std::byte>) { ++Packets; });
    Red.SetLink({.Latency = 10ms, .Jitter = 0s, .Loss = 0, .Duplication = 0, .Reordering = 0, .BytesPerSecond = 1e6});
    Red.DropPacket(Direction::ToClient, 1);
    Red.Stall();
    Box.Health = 1;
    Match.Step(5);
    CHECK(Frames == 0);
    Red.Resume();
    REQUIRE(Match.Settle());
    const Traffic Sent = Red.GetTraffic(Direction::ToClient);
    CHECK((Frames > 0 && Packets > 0 && Sent.Packets > 0 && Sent.Bytes > Sent.Packets));
    Red.Drop();
    Red.Rejoin("?Name=Pink");
    REQUIRE(Match.RunUntil([this] { return Red.IsPlaying(); }));
    CHECK(Red.GetController()->GetPlayerState()->GetPlayerName() == "Pink");
}

// Sockets, the bus and sessions.

TEST_CASE("the API of UDP") {
    const UdpEndpoint Group = UdpEndpoint::Parse("239.1.2.3:7").value();
    CHECK((Group.IsMulticast() && Group.Address == 0xEF010203 && Group.Port == 7 && Group.ToString() == "239.1.2.3:7"));
    CHECK((UdpEndpoint{UdpEndpoint::Any} < UdpEndpoint{UdpEndpoint::Loopback}));
    // Joining a group would reach beyond this machine.
    static_assert(std::is_same_v<decltype(UdpSocket::Join(Group, UdpEndpoint::Loopback)), Result<UdpSocket>>);

    const UdpSocket Socket = UdpSocket::Bind({UdpEndpoint::Loopback, 0}).value();
    std::atomic<std::size_t> Received = 0;
    const UdpReceiver::Callback Count = [&Received](std::span<const std::byte> Data, UdpEndpoint) {
        Received += Data.size();
    };
    UdpReceiver Receiver{Socket, Count};
    UdpSender Sender{Socket, UdpSenderOptions{.MaxQueued = 1, .BytesPerSecond = 0}};
    const auto Send = [&](std::size_t Size) {
        return Sender.Send(std::make_shared<std::vector<std::byte>>(Size), Socket.GetLocalEndpoint());
    };
    CHECK_FALSE(Send(UdpSocket::MaxDatagramSize + 1));
    CHECK((Send(3) && Sender.GetQueued() == 1));
    Sender.Pump(0s);
    CHECK(Eventually([&Receiver] { return Receiver.Pump(8) == 1; }));
    Sender.Start();
    Receiver.Start();
    CHECK(Send(4));
    CHECK(Eventually([&Received] { return Received == 7; }));
    Sender.Stop();
    Receiver.Stop();
}

struct Question {
    static constexpr std::string_view MessageName = "api.Question";
    using Reply = Stats;

    int Level = 0;

    static void Describe(StructFields<Question>& Fields) { Fields.Add("Level", &Question::Level); }
};

TEST_CASE("the API of the message bus") {
    const ScratchFolder Scratch;
    MessageBus Bus;
    REQUIRE(Bus.Open(BusOptions{.Advertise = false,
                                .Discover = true,
                                .RuntimeFolder = (Scratch.Path / "run").string(),
                                .Listen = "",
                                .Peers = {},
                                .Group = "",
                                .KeyFile = ""}));
    CHECK((Bus.GetLocalEndpoint() && Bus.CountLinks() == 0 && MessageBus::MaxMessageSize >= 16U << 20U));

    MessageEndpoint Asker{Bus};
    MessageEndpoint Listener{Bus};
    MessageEndpoint Oracle{Bus};
    int Sum = 0;
    Listener.Handling<Question>([&Sum](const Question& Asked, MessageAddress) { Sum += Asked.Level; })
        .Subscribe<Question>();
    Oracle.Answering<Question>([](const Question& Asked) -> Result<Stats> { return Stats{Asked.Level}; });
    const MessageAddress To = Listener.GetAddress();
    CHECK((To.Bus == Asker.GetAddress().Bus && To.Endpoint != 0 && To != Asker.GetAddress()));
    CHECK((Asker.Publish(Question{1}) && Asker.Send(Question{2}, To)));
    Asker.Request(Question{4}, Oracle.GetAddress(), [&Sum](const Result<Stats>& Reply) { Sum += Reply->Level; });
    for (int Round = 0; Round < 3; ++Round) Bus.Tick(0s);
    CHECK((Sum == 7 && Bus.IsIdle()));
    Listener.Unsubscribe<Question>();
}

/// A server with a session service, and a manager on the same bus that has found it.
struct Watched {
    Watched() {
        REQUIRE(Service.Start(Match.GetGameInstance()));
        Manager.emplace(
            *Service.GetBus(),
            SessionManagerOptions{.PingInterval = 1s, .SilentAfter = 4s, .ForgetAfter = 60s, .FollowLogs = true});
        Manager->AddOwner("somebody");
        Step();
    }
    void Step() {
        Manager->Tick(Now += 1s);
        for (int Round = 0; Round < 4; ++Round) Service.Tick(1ms);
    }

    ScratchFolder Scratch;
    TestMatch Match{MakeGame(), "Yard?listen"};
    SessionService Service{SessionServiceOptions{.InstanceName = "one",
                                                 .SessionName = "Test",
                                                 .SessionId = "s1",
                                                 .SessionOwner = "somebody",
                                                 .Bus = {.RuntimeFolder = (Scratch.Path / "run").string()}}};
    std::optional<SessionManager> Manager;
    Seconds Now{0};
};

TEST_CASE_METHOD(Watched, "the API of what a session manager finds") {
    const SessionInfo& Session = Manager->GetSessions().at(0);
    CHECK((Session.Id == "s1" && Session.Name == "Test" && Session.Owner == "somebody" && !Session.Standalone));
    const InstanceInfo& Instance = *Session.Instances.at(0);
    CHECK((Instance.State == Liveness::Running && Instance.Address != MessageAddress{} && Instance.Log.empty()));

    const SessionPong& Who = Instance.Identity;
    CHECK((Who.Authorized && !Who.Standalone && Who.InstanceName == "one"));
    CHECK((Who.SessionId == "s1" && Who.SessionName == "Test" && Who.SessionOwner == "somebody"));
    CHECK_FALSE((Who.BuildDate.empty() || Who.DeviceName.empty() || Who.PlatformName.empty()));
    CHECK(Manager->FindInstance(Who.InstanceId) == &Instance);

    const EnginePong& What = Instance.Engine.value();
    CHECK((What.GameName == "Api" && What.GameVersion == "1.2" && !What.EngineVersion.empty()));
    CHECK((What.Map == "Yard" && What.Mode == NetMode::ListenServer && What.HasBegunPlay && What.WorldTime == 0s));
    CHECK((What.Players == 1 && What.LocalPlayerId == 1 && What.LogLines == 0));
    CHECK((SessionPong::MessageName == "troupe.SessionPong" && EnginePong::MessageName == "troupe.EnginePong"));

    int Updates = 0;
    const Subscription Listing = Manager->OnSessionsUpdated.Add([&Updates] { ++Updates; });
    Manager->RemoveOwner("somebody");
    CHECK((Updates == 1 && Manager->GetHiddenOwners() == Names{"somebody"}));
    Manager.reset();
    Service.Stop();
    CHECK_FALSE(Service.IsRunning());
}

TEST_CASE_METHOD(Watched, "the API of selecting, following and commanding an instance") {
    Hooked Events;
    std::vector<LogEntry> Lines;
    const std::array Handles{
        Manager->OnCanSelectSession.Add([&Events](const SessionInfo*, bool&) { Events.Note("may"); }),
        Manager->OnSelectedSessionChanged.Add([&Events](const SessionInfo*) { Events.Note("session"); }),
        Manager->OnInstanceSelectionChanged.Add([&Events](const InstanceInfo&, bool) { Events.Note("instance"); }),
        Manager->OnInstanceUpdated.Add([&Events](const InstanceInfo&) { Events.Note("updated"); }),
        Manager->OnLogReceived.Add([&Lines](const InstanceInfo&, const LogEntry& Line) { Lines.push_back(Line); })};
    REQUIRE(Manager->SelectSession("s1"));
    const std::string Id = Manager->GetSelectedSession()->Instances.at(0)->Identity.InstanceId;
    REQUIRE(Manager->SelectInstance(Id, true));

    Service.CaptureLog(Logger{}, LogLevel::Info).Warning("first");
    spdlog::logger{"physics", Service.GetLogSink()}.info("second");
    Result<std::string> Output = Fail("no reply");
    Manager->RunCommand(*Manager->GetSelectedInstances().at(0), "status",
                        [&Output](Result<std::string> Given) { Output = std::move(Given); });
    REQUIRE(Eventually([&] { return Step(), Lines.size() >= 2 && Output; }));
    CHECK_THAT(*Output, ContainsSubstring("Api 1.2"));
    CHECK((Lines[0].Number == 1 && Lines[0].Missed == 0 && Lines[0].Time > 0s &&
           Lines[0].Verbosity == LogLevel::Warning));
    CHECK((Lines[1].Category == "physics" && Lines[1].Text == "second"));
    CHECK(Events.Lacks({"may", "session", "instance", "updated"}) == Names{});
}

class Dealer : public Actor {
public:
    ReplicatedArray<int> Dealt{this, "Dealt"};
    void Deal() { Dealt.Add(static_cast<int>(Dealt.Num()) + 1); }
};

TEST_CASE("a timer takes a method, Random shuffles, and Fail formats") {
    Game Cards{"Cards"};
    Cards.Register<Dealer>("Dealer");
    TestMatch Match{Cards};
    auto* House = Match.Server().SpawnActor<Dealer>();
    TimerHandle Turn;
    Match.Server().GetTimerManager().SetTimer(Turn, *House, 1s, &Dealer::Deal, TimerMode::Loop);
    Match.RunFor(20.5s);
    CHECK(House->Dealt.Last() == 20);

    std::vector<int> Deck = House->Dealt.Get();
    std::ranges::shuffle(Deck, Match.Server().GetRandom());
    CHECK_FALSE(std::ranges::is_sorted(Deck));
    CHECK(Result<>{Fail("{} is {}", "a seat", 2)}.error() == "a seat is 2");
}

TEST_CASE("a player who is away can be read, while Refs to the PlayerState read null") {
    TestMatch Match{Game{"Cards"}};
    TestClient& Red = Match.Join("?Name=Red");
    REQUIRE(Match.Settle());
    const Ref<PlayerState> Kept = Red.GetServerController()->GetPlayerState();
    const GameModeBase& Mode = *GetGameMode(Match.Server());
    Red.Drop();
    REQUIRE(Match.RunUntil([&] { return !Kept; }));
    REQUIRE(Mode.GetInactivePlayers().size() == 1);
    CHECK(Mode.GetInactivePlayers<PlayerState>().front()->GetPlayerName() == "Red");

    Red.Rejoin();
    REQUIRE(Match.Settle());
    CHECK(Kept);
    CHECK(Mode.GetInactivePlayers().empty());
}

/// The library's own structs can stand in a game's.
template <class T>
concept Described = requires(StructFields<T>& Fields) { T::Describe(Fields); };
static_assert(Described<Ban> && Described<GameSettings> && Described<NetLimits> && Described<MovementInput> &&
              Described<SessionPong> && Described<EnginePong> && Described<LogEntry>);

} // namespace api
