#pragma once

#include <troupe/troupe.h>

/// A player's pawn. It jumps once a second.
class Hero : public troupe::Pawn {
public:
    /// The server writes it, and each machine that sees the hero runs the notify.
    troupe::Replicated<int> Jumps{this, "Jumps", 0, troupe::rep::OnRep{&Hero::OnRep_Jumps}};
    /// The player's machine calls it, and the server runs it.
    troupe::ServerRpc<> Jump{this, "Jump", &Hero::OnJump, troupe::rep::Reliable};

private:
    void OnGainedOwnership() override;
    void OnJump();
    void OnRep_Jumps();

    troupe::TimerHandle JumpTimer;
};

/// The rules, which exist only on the server.
class Rules : public troupe::GameModeBase {
public:
    Rules();
};

/// The game's classes. Its settings and maps are in assets/starter.
troupe::Game MakeGame();
