#include "programs/process.h"
#include "run/command_line.h"
#include "run/tick_schedule.h"
#include "support/catch.h"
#include "transport/enet_network.h"

#include <troupe/troupe.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <set>
#include <thread>

namespace troupe::test {
namespace {

using namespace std::chrono_literals;
using Catch::Approx;
using Catch::Matchers::ContainsSubstring;
using Json = nlohmann::json;

Words Serve(const std::string& Where = "") { return {"server", Where, "--port", "0", "--dump-state", "state.json"}; }

Words Join(const Lobby& Server, const std::string& Name) {
    return {"client", Server.AwaitAddress() + "?Name=" + Name, "--dump-state", "state.json"};
}

Words operator+(Words First, const Words& Second) {
    First.insert(First.end(), Second.begin(), Second.end());
    return First;
}

std::vector<Json> ActorsOf(const Json& State, const std::string& Class) {
    std::vector<Json> Found;
    if (State.is_null()) return Found;
    std::ranges::copy_if(State.at("actors"), std::back_inserter(Found),
                         [&](const Json& Each) { return Each.at("class") == Class; });
    return Found;
}

std::uint64_t TickOf(const Lobby& Process) {
    const Json State = Process.GetState();
    return State.is_null() ? 0 : State.at("tick").get<std::uint64_t>();
}

void CheckFailsWithOneLine(Lobby& Process, int ExitCode, const std::string& Cause) {
    CHECK(Process.AwaitExit() == ExitCode);
    const std::string Errors = Process.GetErrors();
    CHECK_THAT(Errors, ContainsSubstring(Cause));
    CAPTURE(Errors);
    CHECK(std::ranges::count(Errors, '\n') == 1);
}

/// A port of this machine on which nothing ever answers.
struct HeldPort {
    std::unique_ptr<net::Transport> Holder = net::MakeEnetNetwork()->Listen({"127.0.0.1", 0}, 1).value();
    std::string Number = std::to_string(Holder->GetLocalEndpoint().Port);
};

TEST_CASE("the option --help shows every mode and option, and --version the version") {
    Lobby Help{{"server", "--help"}};
    CHECK(Help.AwaitExit() == 0);
    for (const char* Each : {"lobby server", "lobby client", "lobby listen", "lobby standalone", "--port", "--bind",
                             "--tick-rate", "--for", "--log-level", "--sim-latency", "--sim-loss", "--dump-state"}) {
        CHECK_THAT(Help.GetOutput(), ContainsSubstring(Each));
    }
    Lobby Version{{"--version"}};
    CHECK(Version.AwaitExit() == 0);
    CHECK(Version.GetOutput() == "Lobby 0.1.0\n");
}

TEST_CASE("a bad command line gives one line that names the mistake") {
    const auto [Arguments, Cause] = GENERATE(table<Words, std::string>({
        {Words{}, "server, client, listen or standalone"},
        {Words{"sever"}, "did you mean \"server\"?"},
        {Words{"standalone", "--tickrate", "60"}, R"(unknown option "--tickrate": did you mean "--tick-rate"?)"},
        {Words{"standalone", "--x\ny"}, "unknown option"},
        {Words{"standalone", "Lobby", "Extra"}, "\"Extra\""},
        {Words{"client"}, "the server's address"},
        {Words{"standalone", "--port", "0"}, "--port is for server and listen"},
        {Words{"server", "--port", "65536"}, "--port takes a whole number from 0 to 65535"},
        {Words{"server", "--port"}, "--port"},
        {Words{"standalone", "--tick-rate", "0"}, "--tick-rate"},
        {Words{"standalone", "--no-session-service", "--session-key", "x"}, "excludes"},
        {Words{"standalone", "--count", "2"}, "--count is for bots"},
        {Words{"standalone", "--for", "-1"}, "--for"},
        {Words{"standalone", "--sim-loss", "20"}, "--sim-loss takes a number from 0"},
        {Words{"standalone", "--sim-loss", "nan"}, "--sim-loss"},
        {Words{"standalone", "--sim-latency", "80ms"}, "--sim-latency"},
        {Words{"standalone", "--log-level", "loud"}, "unknown log level \"loud\""},
        {Words{"standalone", "--assets", "nowhere"}, "\"nowhere\""},
    }));
    Lobby Process{Arguments};
    CheckFailsWithOneLine(Process, 2, Cause);
}

TEST_CASE("a start that fails gives one line that names the cause, at any log level") {
    const HeldPort Taken;
    const auto [Arguments, Cause] = GENERATE(table<Words, std::string>({
        {Words{"server", "Loby", "--port", "0"}, "Loby"},
        {Words{"server", "?game=Chess", "--port", "0"}, "Chess"},
        {Words{"server", "--port"}, "the port is in use"},
        {Words{"server", "--port", "0", "--bind", "127.0.0.256"}, "127.0.0.256"},
        {Words{"client", "127.0.0.1:99999"}, "99999"},
        {Words{"standalone", "--dump-state", "missing/state.json"}, "missing/state.json"},
    }));
    const Words Level{"--log-level", GENERATE("info", "off")};
    Lobby Process{Level + Arguments + (Arguments.back() == "--port" ? Words{Taken.Number} : Words{})};
    CheckFailsWithOneLine(Process, 1, Cause);
    CHECK_THAT(Process.GetOutput(), !ContainsSubstring("listening on"));
}

TEST_CASE("without --port and --bind a host takes 127.0.0.1:7777") {
    std::string Program = "lobby";
    std::string Mode = "server";
    std::array Arguments{Program.data(), Mode.data()};
    const auto Given = detail::ParseCommandLine(Game{"Lobby"}, Program, 2, Arguments.data()).value();
    CHECK(Given.Port.value_or(InstanceOptions{}.Port) == 7777);
    CHECK(Given.BindAddress.value_or(InstanceOptions{}.BindAddress) == "127.0.0.1");
}

TEST_CASE("a server says where it listens, and how to open it to other machines") {
    const Lobby Server{Serve()};
    CHECK(Server.AwaitAddress().starts_with("127.0.0.1:"));
    CHECK(Server.AwaitAddress() != "127.0.0.1:0");
    Server.Await("--bind 0.0.0.0");
}

TEST_CASE("the option --bind chooses the address, which no log level hides") {
    Lobby Server{Serve() + Words{"--bind", "127.0.0.2", "--log-level", "error"}};
    CHECK(Server.AwaitAddress().starts_with("127.0.0.2:"));
    const Lobby Client{Join(Server, "Red")};
    Client.Await("I am Red");
    Server.Signal(SIGTERM);
    CHECK(Server.AwaitExit() == 0);
    CHECK(Server.GetOutput() == "listening on " + Server.AwaitAddress() + "\n");
}

TEST_CASE("standalone plays the default map with no network, from any working directory") {
    const Lobby Alone{{"standalone", "?Name=Solo"}};
    Alone.Await("Solo takes a coin");
    CHECK_THAT(Alone.GetOutput(), !ContainsSubstring("listening on"));
}

TEST_CASE("a listen server's player and its client see each other") {
    const Lobby Host{{"listen", "Lobby?Name=Host?MinPlayers=2", "--port", "0"}};
    const Lobby Guest{Join(Host, "Guest")};
    Host.Await("Guest has");
    Guest.Await("Host has");
}

TEST_CASE("a password from a file admits a client who has that file, and stays out of the output") {
    const Scratch Secrets;
    Secrets.Write("password", "open sesame\r\n");
    const Words WithPassword{"--password-file", Secrets.GetPath() / "password"};
    const Lobby Server{Serve() + WithPassword};
    Lobby Stranger{Join(Server, "Stranger")};
    CheckFailsWithOneLine(Stranger, 1, "password");
    const Lobby Friend{Join(Server, "Friend") + WithPassword};
    Friend.Await("I am Friend");
    CHECK_THAT(Server.GetOutput() + Server.GetErrors() + Friend.GetOutput(), !ContainsSubstring("sesame"));
}

TEST_CASE("the arena's bots play on its server") {
    Lobby Server{{"server", "--port", "0"}, "arena"};
    Lobby Crew{{"bots", Server.AwaitAddress(), "--count", "4"}, "arena"};
    Crew.Await("all 4 bots are playing");
    Server.Signal(SIGINT);
    CHECK(Server.AwaitExit() == 0);
    CHECK(Crew.AwaitExit() == 0);
}

TEST_CASE("bots are clients of their own, and say how many did not get in") {
    const Lobby Server{{"server", "Lobby?MaxPlayers=3", "--port", "0"}};
    Lobby Crew{{"bots", Server.AwaitAddress() + "?Name=Ant", "--count", "3"}};
    Crew.Await("all 3 bots are playing");
    Server.Await("Ant3 (127.0.0.1) logged in");

    Lobby Surplus{{"bots", Server.AwaitAddress(), "--count", "2"}};
    CHECK(Surplus.AwaitExit() == 1);
    CHECK_THAT(Surplus.GetErrors(), ContainsSubstring("2 of 2 bots failed"));

    Crew.Signal(SIGINT);
    CHECK(Crew.AwaitExit() == 0);
    Server.Await("Ant2 (127.0.0.1) logged out: The player left.");
}

TEST_CASE("the option --assets names another folder of settings and maps") {
    const Scratch Assets;
    Assets.Write("settings.toml", "DefaultMap = \"Vault\"\n");
    Assets.Write("maps/Vault.toml", "[[Actors]]\nClass = \"Coin\"\nName = \"Only\"\nProperties = { Value = 4 }\n");
    Lobby Server{Serve() + Words{"--assets", Assets.GetPath().string(), "--for", "0"}};
    CHECK(Server.AwaitExit() == 0);
    const std::vector<Json> Coins = ActorsOf(Server.GetState(), "Coin");
    REQUIRE(Coins.size() == 1);
    CHECK(Coins[0].at("properties").at("Value") == 4);
}

TEST_CASE("the loop holds its tick rate without spinning, and ends after --for") {
    Lobby Server{Serve() + Words{"--tick-rate", "20", "--for", "3"}};
    CHECK(Server.AwaitExit() == 0);
    CHECK(Server.GetLifetime().count() >= 3);
    CHECK(TickOf(Server) <= 61);
    CHECK(TickOf(Server) >= 54);
    CHECK(Server.GetProcessorTime().count() < 1);
}

TEST_CASE("the loop does not make up for a stall") {
    Lobby Server{Serve() + Words{"--for", "4"}};
    REQUIRE(Eventually([&] { return TickOf(Server) > 0; }));
    Server.Signal(SIGSTOP);
    std::this_thread::sleep_for(2s);
    Server.Signal(SIGCONT);
    CHECK(Server.AwaitExit() == 0);
    CHECK(TickOf(Server) <= 66);
    CHECK(TickOf(Server) >= 20);
}

TEST_CASE("ticks keep to their grid when late, and tell the game of a stall only in part") {
    detail::TickSchedule Schedule{10, 5s};
    CHECK(Schedule.Start(5030ms).count() == Approx(0.1));
    CHECK(Schedule.GetDue().count() == Approx(5.1));
    CHECK(Schedule.Start(5350ms).count() == Approx(0.35));
    CHECK(Schedule.GetDue().count() == Approx(5.45));
    CHECK(Schedule.Start(60s).count() == Approx(0.5));
    CHECK(Schedule.GetDue().count() == Approx(60.1));
}

TEST_CASE("Ctrl-C and SIGTERM end a server with 0, and its clients are told why") {
    Lobby Server{Serve()};
    Lobby Client{Join(Server, "Red")};
    Client.Await("I am Red");
    Server.Signal(GENERATE(SIGINT, SIGTERM));
    CHECK(Server.AwaitExit() == 0);
    CHECK(Client.AwaitExit() == 0);
    CHECK_THAT(Client.GetOutput(), ContainsSubstring("The server has shut down."));
    CHECK(Server.GetErrors() + Client.GetErrors() == "");
    // The last dumps are from before play ended.
    CHECK(ActorsOf(Server.GetState(), "Scorecard").size() == 1);
    CHECK(ActorsOf(Client.GetState(), "Scorecard").size() == 1);
}

TEST_CASE("a player is logged out at once after Ctrl-C, and within 10 seconds when killed") {
    Lobby Server{Serve()};
    Lobby Client{Join(Server, "Red")};
    const auto CountPlayers = [&] { return ActorsOf(Server.GetState(), "PlayerController").size(); };
    REQUIRE(Eventually([&] { return CountPlayers() == 1; }));
    const bool Killed = GENERATE(false, true);
    Client.Signal(Killed ? SIGKILL : SIGINT);
    CHECK(Eventually([&] { return CountPlayers() == 0; }, Killed ? 10s : 4s));
    CHECK(Client.AwaitExit() == (Killed ? -SIGKILL : 0));
    CHECK(ActorsOf(Server.GetState(), "Walker").empty());
    Lobby{Join(Server, "Blue")}.Await("I am Blue");
}

TEST_CASE("dumps hold the same ids and values everywhere, less what a client may not see") {
    const Lobby Server{Serve("?MinPlayers=2")};
    const Lobby Red{Join(Server, "Red")};
    const Lobby Blue{Join(Server, "Blue")};
    Server.Await("the coins are gone");

    const auto WalkersOf = [](const Lobby& Process) {
        std::vector<Json> Parts;
        for (const Json& Each : ActorsOf(Process.GetState(), "Walker")) {
            Parts.push_back({Each.at("id"), Each.at("components"), Each.at("subobjects")});
        }
        return Parts;
    };
    Eventually([&] { return ActorsOf(Server.GetState(), "Coin").empty() && WalkersOf(Red) == WalkersOf(Server); });
    CHECK(WalkersOf(Red) == WalkersOf(Server));
    CHECK(WalkersOf(Red).size() == 2);

    const Json Full = Server.GetState();
    const Json Seen = Red.GetState();
    const auto HasRole = [](const Json& Each) { return Each.at("properties").contains("OwnerRole"); };
    CHECK(ActorsOf(Full, "PlayerController").size() == 2);
    CHECK(ActorsOf(Seen, "PlayerController").size() == 1);
    CHECK(std::ranges::count_if(ActorsOf(Full, "Walker"), HasRole) == 2);
    CHECK(std::ranges::count_if(ActorsOf(Seen, "Walker"), HasRole) == 1);
    CHECK(ActorsOf(Full, "LobbyMode").empty());
    CHECK(ActorsOf(Full, "PlayerStart").empty());
}

TEST_CASE("a dump is replaced a few times a second, and never written in place") {
    const Lobby Server{Serve()};
    REQUIRE(Eventually([&] { return TickOf(Server) > 0; }));
    std::ifstream Opened{Server.GetFolder().GetPath() / "state.json"};
    const std::uint64_t First = TickOf(Server);
    std::set<std::uint64_t> Ticks;
    REQUIRE(Eventually([&] { return *Ticks.insert(TickOf(Server)).first >= First + 60; }));
    CHECK(Ticks.size() >= 5);
    CHECK(Json::parse(Opened).at("tick") <= First);
}

TEST_CASE("a client with no server at its address says so within 10 seconds") {
    const HeldPort Silent;
    const std::string Address = "127.0.0.1:" + Silent.Number;
    Lobby Patient{{"client", Address}};
    Lobby Hasty{{"client", Address, "--for", "0.5"}};
    CheckFailsWithOneLine(Hasty, 1, Address);
    CheckFailsWithOneLine(Patient, 1, Address);
    CHECK(Patient.GetLifetime().count() < 10);
}

TEST_CASE("a client whose server dies says so within 10 seconds, and keeps its last state") {
    Lobby Server{Serve()};
    Lobby Client{Join(Server, "Red")};
    Client.Await("I am Red");
    // Frozen and not killed, so that no other program can take its port meanwhile. A client sees no difference.
    Server.Signal(SIGSTOP);
    const Duration Before = Client.GetLifetime();
    CheckFailsWithOneLine(Client, 1, "server");
    CHECK((Client.GetLifetime() - Before).count() < 10);
    CHECK(ActorsOf(Client.GetState(), "Scorecard").size() == 1);
}

/// The lobby's classes, but for a wider range in Coin.
class Coin : public Actor {
    Replicated<int> Value{this, "Value", 1, rep::Range{1, 50}};
};
class Scorecard : public PlayerState {};
class Walker : public Pawn {
    void OnWalkTo(const Ref<Coin>& /*Chosen*/) {}
    ServerRpc<Ref<Coin>> WalkTo{this, "WalkTo", &Walker::OnWalkTo, rep::Reliable};
};
class LobbyMode : public GameMode {};

TEST_CASE("a client built with other classes is told which one differs") {
    Game Other{"Lobby"};
    Other.Register<Coin>("Coin");
    Other.Register<Scorecard>("Scorecard");
    Other.Register<Walker>("Walker");
    Other.Register<LobbyMode>("LobbyMode");
    const GameInstancePtr Server = Other.CreateInstance({.Port = 0}).value();
    REQUIRE(Server->Host("", NetMode::DedicatedServer).has_value());

    Lobby Client{{"client", "127.0.0.1:" + std::to_string(Server->GetListenPort())}};
    Eventually([&] {
        Server->Tick(10ms);
        return !Client.IsRunning();
    });
    CheckFailsWithOneLine(Client, 1, "Coin");
    CHECK(Client.GetLifetime().count() < 10);
}

TEST_CASE("a client on a link with 20% loss stays connected for longer than the timeout") {
    const Lobby Server{Serve()};
    Lobby Client{Join(Server, "Red") + Words{"--sim-loss", "0.2", "--sim-latency", "50", "--for", "12"}};
    CHECK(Client.AwaitExit() == 0);
    CHECK(Client.GetLifetime().count() >= 12);
    CHECK_THAT(Client.GetOutput(), ContainsSubstring("Red has"));
}

TEST_CASE("the option --sim-latency delays a login and --sim-loss 1 prevents it") {
    const Lobby Server{Serve()};
    Lobby Cut{Join(Server, "Red") + Words{"--sim-loss", "1", "--for", "2"}};
    const Lobby Slow{Join(Server, "Blue") + Words{"--sim-latency", "500"}};
    Slow.Await("I am Blue");
    // A login takes two round trips at least.
    CHECK(Slow.GetLifetime().count() >= 2);
    CHECK(Cut.AwaitExit() == 1);
}

} // namespace
} // namespace troupe::test
