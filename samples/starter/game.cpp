#include "game.h"

using namespace troupe;

void Hero::OnGainedOwnership() {
    GetWorld()->GetTimerManager().SetTimer(JumpTimer, *this, Seconds{1}, [this] { Jump(); }, TimerMode::Loop);
}

void Hero::OnJump() { ++Jumps; }

void Hero::OnRep_Jumps() {
    if (const PlayerState* Player = GetPlayerState()) Log().Info("{} made jump {}", Player->GetPlayerName(), Jumps);
}

Rules::Rules() { DefaultPawnClass = ClassOf<Hero>(); }

Game MakeGame() {
    Game Made{"Starter"};
    Made.Register<Hero>("Hero");
    Made.Register<Rules>("Rules");
    return Made;
}
