// The fixtures are files as the first release reads and writes them, and every later one must read them alike. Never
// edit one: a new key or format gets a new file. The keys among them are public, so no real server may use them.

#include "files/scratch_folder.h"
#include "support/catch.h"

#include <troupe/testing.h>
#ifdef TROUPE_HAS_HOSTING
#include <troupe/hosting.h>
#endif

#include <glm/vec2.hpp>

#include <cstdio>
#include <sstream>

#include <fcntl.h>
#include <unistd.h>

namespace formats {

struct Shade {
    int Level = 0;
};

} // namespace formats

template <>
struct troupe::Codec<formats::Shade> {
    static int Encode(const formats::Shade& Given) { return Given.Level; }
    static std::optional<formats::Shade> Decode(const int& Wire) { return formats::Shade{Wire}; }
};

namespace formats {

using namespace troupe;
using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Words = std::vector<std::string>;

const std::filesystem::path Fixtures = TROUPE_FIXTURES_DIR;
constexpr const char* ServerPublicKey = "8a88e3dd7409f195fd52db2d3cba5d72ca6709bf1d94121bf3748801b40f6f5c";
constexpr const char* BackendPublicKey = "8139770ea87d175f56a35466c34c7ecccb8d8a91b4ee37a25df60f5b8fc9b394";

std::string ReadFile(const std::filesystem::path& File) {
    std::ostringstream Text;
    Text << std::ifstream{File}.rdbuf();
    return Text.str();
}

std::string ReadLine(const std::string& Fixture) {
    const std::string Text = ReadFile(Fixtures / Fixture);
    return Text.substr(0, Text.find('\n'));
}

enum class Team : std::uint8_t { Red, Blue };

struct Motor {
    int Power = 1;
    int Gears = 5;

    static void Describe(StructFields<Motor>& Fields) {
        Fields.Add("Power", &Motor::Power).Add("Gears", &Motor::Gears);
    }
};

class Cushion : public Object {
public:
    Property<int> Softness{this, "Softness"};
};

class Chair : public SceneComponent {
public:
    Ref<Cushion> Pad = CreateDefaultSubobject<Cushion>("Pad");
    Property<int> Places{this, "Places"};
};

/// Has a property of each type that a map can give.
class Cart : public Actor {
public:
    Ref<Chair> Seat = CreateDefaultSubobject<Chair>("Seat");

    Property<bool> Locked{this, "Locked"};
    Replicated<int> Load{this, "Load"};
    Property<std::uint64_t> Serial{this, "Serial"};
    Property<Team> Side{this, "Side"};
    Property<float> Speed{this, "Speed"};
    Property<double> Mass{this, "Mass"};
    Property<Seconds> Pause{this, "Pause"};
    Property<std::string> Label{this, "Label"};
    Property<glm::vec2> Size{this, "Size"};
    Property<std::array<int, 2>> Axles{this, "Axles"};
    Property<glm::quat> Facing{this, "Facing", Transform{}.Rotation};
    Property<Ref<Actor>> Target{this, "Target"};
    Property<Ref<SceneComponent>> Hitch{this, "Hitch"};
    Property<ClassRef<Actor>> Drops{this, "Drops"};
    Property<std::optional<int>> Fare{this, "Fare"};
    Property<std::optional<int>> Toll{this, "Toll", 1};
    Property<std::vector<int>> Stops{this, "Stops"};
    ReplicatedArray<std::string> Cargo{this, "Cargo"};
    ReplicatedMap<int, int> Prices{this, "Prices"};
    ReplicatedMap<std::string, int> Ammo{this, "Ammo"};
    Property<Motor> Drive{this, "Drive"};
    Property<Shade> Paint{this, "Paint"};
};

Game MakeGame() {
    Game Made{"Formats"};
    Made.Register<Cushion>("Cushion");
    Made.Register<Chair>("Chair");
    Made.Register<Cart>("Cart");
    return Made;
}

bool Near(glm::vec3 Left, glm::vec3 Right) { return glm::distance(Left, Right) < 1e-4F; }

struct FirstMap {
    static Game WithMap() {
        Game Made = MakeGame();
        Made.AddMap("Yard", ReadFile(Fixtures / "maps/Yard.toml"));
        return Made;
    }

    TestMatch Match{WithMap(), "Yard"};
    Cart& Front = *Match.Server().FindActor<Cart>("Front");
    Cart& Back = *Match.Server().FindActor<Cart>("Back");
    PlayerStart& Start = *Match.Server().FindActor<PlayerStart>();
};

TEST_CASE_METHOD(FirstMap, "a map of the first release places its actors") {
    CHECK(GetGameMode<GameMode>(Match.Server()));
    CHECK(Near(Front.GetActorLocation(), {10, 20, 30}));
    CHECK(Near(Front.GetActorRotation() * glm::vec3{0, 1, 0}, {0, 0, 1}));
    CHECK(Near(Front.GetActorRotation() * glm::vec3{1, 0, 0}, {0, 1, 0}));
    CHECK(Near(Front.GetActorTransform().Scale, {2, 2, 2}));
    CHECK(Front.Tags.Get() == Words{"Red", "Heavy"});
    CHECK(Back.GetRootComponent()->GetAttachParent() == Front.Seat.Get());
    CHECK(Back.GetOwner() == &Front);
    CHECK(Back.GetInstigator() == &Start);
    CHECK(Back.GetLifeSpan() == 60s);
    CHECK(Start.GetAttachParentActor() == &Front);
    CHECK(Start.PlayerStartTag.Get() == "North");
    CHECK(Start.ClearRadius == 2.5F);

    CHECK(Front.Seat->GetAttachParent() == Front.GetRootComponent());
    CHECK(Near(Front.Seat->GetWorldLocation(), {0, 0, 1}));
    CHECK(Near(Front.Seat->GetRelativeTransform().Rotation * glm::vec3{1, 0, 0}, {-1, 0, 0}));
    CHECK(Near(Front.Seat->GetWorldTransform().Scale, {1, 1, 1}));
    CHECK(Front.Seat->Places == 2);
    CHECK(Front.Seat->Pad->Softness == 7);

    Match.Join();
    CHECK(Match.Settle());
    CHECK(Match.Warnings() == Words{});
}

TEST_CASE_METHOD(FirstMap, "a map of the first release gives values of every type") {
    CHECK(Front.Locked.Get());
    CHECK(Front.Load == -3);
    CHECK(Front.Serial == UINT64_MAX);
    CHECK(Front.Side.Get() == Team::Blue);
    CHECK(Front.Speed == 2.5F);
    CHECK(Front.Mass == 80.0);
    CHECK(Front.Pause.Get() == 1500ms);
    CHECK(Front.Label.Get() == "Café \"Ωmega\"");
    CHECK(Front.Size.Get() == glm::vec2{1.5F, 4});
    CHECK(Front.Axles.Get() == std::array{1, 2});
    CHECK(Near(Front.Facing.Get() * glm::vec3{1, 0, 0}, {0, 0, -1}));
    CHECK(Front.Target.Get() == &Back);
    CHECK(Front.Hitch.Get() == Back.Seat.Get());
    CHECK((Front.Drops.Get() == ClassRef<Actor>{ClassOf<Cart>()}));
    CHECK(Front.Fare.Get() == 4);
    CHECK_FALSE(Front.Toll);
    CHECK(Front.Stops.Get() == std::vector{3, 1, 2});
    CHECK(Front.Cargo.Get() == Words{"Tea", "Silk"});
    CHECK(Front.Prices.Get() == std::vector<std::pair<int, int>>{{1, 5}, {2, 9}});
    CHECK(Front.Ammo.Get() == std::vector<std::pair<std::string, int>>{{"Arrows", 5}});
    CHECK((Front.Drive->Power == 90 && Front.Drive->Gears == 5));
    CHECK(Front.Paint->Level == 6);

    CHECK_FALSE((Back.Target || Back.Drops));
    CHECK(Back.Hitch.Get() == Front.GetRootComponent());
}

TEST_CASE("a settings file of the first release gives every setting") {
    Game Made = MakeGame();
    Made.SetAssetsFolder(Fixtures.string());
    const GameSettings Read = Made.ReadSettings().value();
    CHECK(Read.DefaultMap == "Yard");
    CHECK((Read.DefaultGameMode == ClassRef<GameModeBase>{ClassOf<GameMode>()}));
    CHECK(Read.TickRate == 60);
    CHECK(Read.MaxPlayers == 8);
    CHECK(Read.MaxSpectators == 3);
    CHECK(Read.BytesPerSecond == 64'000);
    CHECK(Read.CullMargin == 2.5F);
    CHECK(Read.BanFile == "banned.toml");
    CHECK(Read.ConnectTimeout == 4s);
    CHECK(Read.LoginTimeout == 20s);
    CHECK(Read.ReconnectTimeout == 90s);
    CHECK(Read.MaxInactivePlayers == 5);
    CHECK(Read.MaxRewind == 500ms);
    CHECK_FALSE(Read.Encryption);

    const NetLimits& Limits = Read.Limits;
    CHECK(Limits.ClientMessageBytes == 100'001);
    CHECK(Limits.ServerMessageBytes == 100'002);
    CHECK(Limits.StringBytes == 10'003);
    CHECK(Limits.Elements == 10'004);
    CHECK(Limits.Nesting == 15);
    CHECK(Limits.Objects == 10'006);
    CHECK(Limits.ClientCallsPerSecond == 107);
    CHECK(Limits.ClientBytesPerSecond == 100'008);
    CHECK(Limits.RelayedCallsPerSecond == 109);
    CHECK(Limits.RelayedBytesPerSecond == 10'010);
    CHECK(Limits.QueuedCalls == 1011);
    CHECK(Limits.QueuedCallBytes == 100'012);
    CHECK(Limits.AckTimeout == 13s);
    CHECK(Limits.ConnectionsPerAddress == 14);
    CHECK(Limits.Handshakes == 16);
    CHECK(Limits.HandshakeTimeout == 17s);
    CHECK(Limits.LogLinesPerSecond == 18);
}

ServerKeys ReadServerKeys() { return {ReadLine("test_only_server.key"), BackendPublicKey, "eu-1"}; }

TEST_CASE("a key file and a join token of the first release let a player in") {
    TestMatch Match{MakeGame(), "", {.Keys = ReadServerKeys()}};
    CHECK(Match.GetGameInstance().GetPublicKey() == ServerPublicKey);
    const TestClient& Ann = Match.Join("?Token=" + ReadLine("test_only_ann.token"));
    REQUIRE(Match.Settle());
    REQUIRE(Ann.GetFailure() == "");
    CHECK(Ann.GetServerController()->GetPlayerState()->GetUniqueId() == "ann");
}

TEST_CASE("a ban list of the first release still holds") {
    const ScratchFolder Scratch;
    Scratch.Write("bans.toml", ReadFile(Fixtures / "bans.toml"));
    Game Made = MakeGame();
    Made.Settings.BanFile = (Scratch.Path / "bans.toml").string();
    TestMatch Match{Made, "", {.Keys = ReadServerKeys()}};

    GameSession& Session = *GetGameMode(Match.Server())->GetGameSession();
    std::vector<Words> Read;
    for (const Ban& Each : Session.GetBans()) {
        Read.push_back({Each.Name, Each.UniqueId, Each.Address, Each.Reason});
    }
    CHECK(Read ==
          std::vector<Words>{{"Zoë", "", "10.0.0.2", "Said \"gg\" too soon."}, {"Ann", "ann", "10.0.0.3", "Cheated."}});
    // The match's first client has this address.
    REQUIRE(Session.Unban("10.0.0.2"));
    const TestClient& Ann = Match.Join("?Token=" + ReadLine("test_only_ann.token"));
    REQUIRE(Match.Settle());
    CHECK_THAT(Ann.GetFailure(), ContainsSubstring("Cheated."));
}

/// Runs a whole program in this process, requires that it succeeds and returns its standard output.
std::string OutputOf(int (*Main)(const Game&, int, char**), Words Line) {
    std::vector<char*> Arguments;
    for (std::string& Each : Line) Arguments.push_back(Each.data());
    const ScratchFolder Scratch;
    const int File = open((Scratch.Path / "output").c_str(), O_WRONLY | O_CREAT, 0600);
    std::fflush(stdout);
    const int Original = dup(STDOUT_FILENO);
    dup2(File, STDOUT_FILENO);
    const int ExitCode = Main(MakeGame(), static_cast<int>(Arguments.size()), Arguments.data());
    dup2(Original, STDOUT_FILENO);
    close(Original);
    close(File);
    REQUIRE(ExitCode == 0);
    return ReadFile(Scratch.Path / "output");
}

TEST_CASE("a backend's key file of the first release still signs tokens") {
    const std::string Token =
        OutputOf(Run, {"game", "token", "bob", "--key-file", (Fixtures / "test_only_backend.key").string(),
                       "--server-key", ServerPublicKey, "--server-id", "eu-1"});
    TestMatch Match{MakeGame(), "", {.Keys = ReadServerKeys()}};
    const TestClient& Bob = Match.Join("?Token=" + Token.substr(0, Token.find('\n')));
    REQUIRE(Match.Settle());
    CHECK(Bob.IsPlaying());
}

TEST_CASE("the command line keeps the modes, options and variables of the first release") {
    const std::string Help = OutputOf(Run, {"game", "--help"});
    for (const char* Each : {"game server ",
                             "game client ",
                             "game listen ",
                             "game standalone ",
                             "game bots ",
                             "game keygen FILE",
                             "game token PLAYER",
                             "--help ",
                             "--version ",
                             "--port N",
                             "--bind ADDR",
                             "--tick-rate N",
                             "--count N",
                             "--for SECONDS",
                             "--log-level LEVEL",
                             "--log-json ",
                             "--sim-latency MS",
                             "--sim-loss FRACTION",
                             "--dump-state FILE",
                             "--assets DIR",
                             "--key-file FILE",
                             "--token-key KEY",
                             "--server-id NAME",
                             "--server-key KEY",
                             "--token-file FILE",
                             "--password-file FILE",
                             "--no-encryption ",
                             "--instance-name NAME",
                             "--session-name NAME",
                             "--session-id ID",
                             "--session-owner USER",
                             "--session-listen ADDR:PORT",
                             "--session-group ADDR:PORT",
                             "--session-key FILE",
                             "--no-session-service",
                             "($TROUPE_KEY)",
                             "($TROUPE_TOKEN_KEY)",
                             "($TROUPE_SERVER_ID)",
                             "($TROUPE_TOKEN)",
                             "($TROUPE_PASSWORD)"}) {
        CHECK_THAT(Help, ContainsSubstring(Each));
    }
#ifdef TROUPE_HAS_HOSTING
    const std::string HostedHelp = OutputOf(RunHosted, {"game", "--help"});
    for (const char* Each : {"--agones ", "--metrics ADDR:PORT", "--drain SECONDS", "--stop-when-empty SECONDS"}) {
        CHECK_THAT(HostedHelp, ContainsSubstring(Each));
    }
#endif
}

} // namespace formats
