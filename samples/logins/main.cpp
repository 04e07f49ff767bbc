// The ways into and out of a match, told and checked in one run. It also shows a program with a loop of its own: a
// server and its clients are GameInstances in this one process, and talk over loopback.

#include <troupe/troupe.h>

#include <chrono>
#include <cstdio>
#include <list>
#include <optional>
#include <stdexcept>
#include <thread>

using namespace troupe;
using namespace std::chrono_literals;

namespace {

void Say(std::string_view Speaker, std::string_view Text) {
    fmt::print("{:<7}| {}\n", Speaker, Text);
    std::fflush(stdout);
}

void Check(bool Holds, const std::string& Claim) {
    if (!Holds) throw std::runtime_error{"it is not so that " + Claim};
    Say("  ok", Claim);
}

template <class T>
T Require(Result<T> Outcome) {
    if (!Outcome) throw std::runtime_error{Outcome.error()};
    if constexpr (!std::is_void_v<T>) return std::move(*Outcome);
}

/// What a player's computer would run.
struct Client {
    std::string Name;
    GameInstancePtr Instance;
    Subscription Listening;
    std::optional<NetworkFailure> Failure;
    std::string Explanation;

    bool IsIn() const { return Instance->GetConnectionState() == ConnectionState::Connected; }
    bool IsOn(std::string_view Map) const { return IsIn() && Instance->GetWorld()->GetMapName() == Map; }
    bool WasTold(NetworkFailure Code, std::string_view Text) const {
        return Failure == Code && Explanation.find(Text) != std::string::npos;
    }
    PlayerController& GetController() const {
        if (!IsIn()) throw std::runtime_error{Name + " is not logged in: " + Explanation};
        return *Instance->GetLocalPlayer()->GetPlayerController();
    }
    PlayerState& GetState() const { return *GetController().GetPlayerState(); }
};

/// Owns the server and the clients, and ticks them.
class Club {
public:
    explicit Club(std::string_view Where) : Server{Create("server")} {
        Require(Server->Host(Where, NetMode::DedicatedServer));
    }

    GameInstance& GetServer() const { return *Server; }
    GameModeBase& GetRules() const { return *GetGameMode(*Server->GetWorld()); }
    GameSession& GetSession() const { return *GetRules().GetGameSession(); }

    /// The server's side of a client.
    PlayerController& ControllerOf(const Client& Player) const {
        return *Cast<PlayerController>(Server->GetWorld()->FindObject(Player.GetController().GetId()));
    }

    Client& Join(const std::string& Name, std::string_view Options) {
        Client& New = Clients.emplace_back();
        New.Name = Name;
        New.Instance = Create(Name);
        New.Listening = New.Instance->OnNetworkFailure.Add([&New](NetworkFailure Code, const std::string& Text) {
            New.Failure = Code;
            New.Explanation = Text;
        });
        Connect(New, Options);
        return New;
    }

    /// Connect returns at once, and the outcome comes with later ticks.
    void Connect(Client& Player, std::string_view Options) {
        Player.Failure.reset();
        const std::uint16_t Port = Server->GetListenPort();
        Require(Player.Instance->Connect(fmt::format("127.0.0.1:{}?Name={}{}", Port, Player.Name, Options)));
        TickUntil([&Player] { return Player.IsIn() || Player.Failure; });
    }

    /// Ticks until the claim holds, and says so.
    void Await(const std::function<bool()>& Holds, const std::string& Claim) { Check(TickUntil(Holds), Claim); }

private:
    GameInstancePtr Create(const std::string& Name) const {
        const auto Print = [Name](LogLevel, std::string_view Line) { Say(Name, Line); };
        return Require(Logins.CreateInstance({.Log = Logger::ToCallback(LogLevel::Info, Print), .Port = 0}));
    }

    bool TickUntil(const std::function<bool()>& Holds) {
        constexpr auto Frame = 10ms;
        for (auto Waited = 0ms; Waited < 10s && !Holds(); Waited += Frame) {
            std::this_thread::sleep_for(Frame);
            Server->Tick(Frame);
            for (const Client& Each : Clients) Each.Instance->Tick(Frame);
        }
        return Holds();
    }

    Game Logins{"Logins"};
    GameInstancePtr Server;
    std::list<Client> Clients;
};

constexpr std::string_view Password = "?Password=swordfish";

void Chapter(std::string_view Title) { fmt::print("\n== {}\n", Title); }

Client& LogIn(Club& Venue) {
    Chapter("A normal login");
    Client& Red = Venue.Join("Red", Password);
    Check(Red.GetState().GetPlayerName() == "Red", "Red has a PlayerState with its name");
    Venue.Await([&Red] { return Red.GetController().GetPawn() != nullptr; }, "Red has a pawn");
    return Red;
}

Client& Spectate(Club& Venue) {
    Chapter("A spectator");
    Client& Owl = Venue.Join("Owl", fmt::format("{}?SpectatorOnly", Password));
    Check(Owl.GetState().IsOnlyASpectator() && !Owl.GetController().GetPawn(), "Owl watches, and has no pawn");
    Check(Owl.GetController().GetSpectatorPawn() != nullptr, "Owl has a spectator pawn on its own machine");
    Check(Venue.GetRules().GetNumPlayers() == 1, "Owl takes no player's place");
    return Owl;
}

void GiveWrongPassword(Club& Venue) {
    Chapter("A wrong password");
    const Client& Fox = Venue.Join("Fox", "?Password=herring");
    Check(Fox.WasTold(NetworkFailure::LoginRefused, "password"), "Fox is refused, and told it was the password");
}

Client& FillAndKick(Club& Venue) {
    Chapter("A full server");
    Client& Green = Venue.Join("Green", Password);
    Check(Green.IsIn(), "Green takes the last of two places");
    Client& Blue = Venue.Join("Blue", Password);
    Check(Blue.WasTold(NetworkFailure::LoginRefused, "Server full."), "Blue is refused, and told the server is full");

    Chapter("A kick");
    Venue.GetSession().KickPlayer(Venue.ControllerOf(Green), "Idle for too long.");
    Venue.Await([&Green] { return Green.WasTold(NetworkFailure::Kicked, "Idle"); }, "Green is out, and reads why");
    Venue.Connect(Blue, Password);
    Check(Blue.IsIn(), "Blue tries again, and gets the place");
    return Blue;
}

void Reconnect(Club& Venue, Client& Red) {
    Chapter("A reconnect");
    Venue.ControllerOf(Red).GetPlayerState()->Score = 7;
    const std::string Secret = Red.Instance->GetReconnectSecret();
    Red.Instance->Disconnect();
    Venue.Await([&Venue] { return Venue.GetRules().GetNumPlayers() == 1; }, "Red leaves with 7 points");

    Client& Impostor = Venue.Join("Red", Password);
    Check(Impostor.GetState().Score == 0, "another player who calls itself Red starts with none");
    Impostor.Instance->Disconnect();
    Venue.Await([&Venue] { return Venue.GetRules().GetNumPlayers() == 1; }, "that player leaves again");

    Venue.Connect(Red, fmt::format("{}?Reconnect={}", Password, Secret));
    Check(Red.GetState().Score == 7, "Red shows the server's secret, and has its 7 points back");
}

void ChangeMap(Club& Venue, const Client& Red, const Client& Blue, const Client& Owl) {
    Chapter("A map change");
    Require(Venue.GetServer().ServerTravel("Garden"));
    Venue.Await([&] { return Red.IsOn("Garden") && Blue.IsOn("Garden") && Owl.IsOn("Garden"); },
                "Red, Blue and Owl follow the server to the Garden");
    Check(Red.GetState().Score == 7 && Owl.GetState().IsOnlyASpectator(),
          "Red keeps its points, and Owl still watches");
}

void BanLast(Club& Venue, Client& Blue) {
    Chapter("A ban");
    Require(Venue.GetSession().BanPlayer(Venue.ControllerOf(Blue), "Cheating."));
    Venue.Await([&Blue] { return Blue.WasTold(NetworkFailure::Banned, "Cheating."); }, "Blue is out, and reads why");
    Venue.Connect(Blue, Password);
    Check(Blue.WasTold(NetworkFailure::Banned, "Cheating."), "Blue tries again, and is refused for the same reason");
}

void TellStory() {
    Club Venue{fmt::format("Hall{}", Password)};
    Client& Red = LogIn(Venue);
    const Client& Owl = Spectate(Venue);
    GiveWrongPassword(Venue);
    Client& Blue = FillAndKick(Venue);
    Reconnect(Venue, Red);
    ChangeMap(Venue, Red, Blue, Owl);
    // Without an online service a ban holds by address, which here all players share.
    BanLast(Venue, Blue);
    Chapter("The end");
}

} // namespace

int main() {
    try {
        TellStory();
        std::puts("every login went as told");
        return 0;
    } catch (const std::exception& Failure) {
        std::fprintf(stderr, "FAILED: %s\n", Failure.what());
        return 1;
    }
}
