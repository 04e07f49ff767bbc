#pragma once

#include <troupe/game/game_mode_base.h>

namespace troupe {

/// Rules with a match. The world begins play in WaitingToStart, and pawns spawn only while the match is InProgress.
/// It must tick, and its GameStateClass derives from GameState.
class GameMode : public GameModeBase {
public:
    GameMode();

    /// The match waits for StartMatch, instead of starting with the first player.
    bool DelayedStart = false;

    MatchState GetMatchState() const { return CurrentMatchState; }
    bool IsMatchInProgress() const { return CurrentMatchState == MatchState::InProgress; }
    /// From WaitingToStart to InProgress: restarts all players and bots who do not spectate. While the map loads, it
    /// waits for StartPlay.
    void StartMatch();
    /// From InProgress to WaitingPostMatch.
    void EndMatch();
    /// To Aborted, for a match that cannot go on.
    void AbortMatch();

protected:
    /// Asked each tick in WaitingToStart. True with one player, unless DelayedStart.
    virtual bool ReadyToStartMatch();
    /// Asked each tick while InProgress.
    virtual bool ReadyToEndMatch() { return false; }

    virtual void HandleMatchIsWaitingToStart() {}
    /// Runs once the players have their pawns.
    virtual void HandleMatchHasStarted() {}
    virtual void HandleMatchHasEnded() {}
    virtual void HandleLeavingMap() {}
    virtual void HandleMatchAborted() {}

    void StartPlay() override;
    bool PlayerCanRestart(Controller& Player) override;

private:
    void OnFrameworkEvent(detail::FrameworkEvent Event) final;
    void OnLeavingMap() final;
    void SetMatchState(MatchState NewState);
    void AdvanceMatch();

    MatchState CurrentMatchState = MatchState::EnteringMap;
    bool StartRequested = false;
};

} // namespace troupe
