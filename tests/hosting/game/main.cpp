#include <troupe/hosting.h>
#include <troupe/troupe.h>

#include <filesystem>
#include <thread>

using namespace troupe;

namespace {

/// A test steers it with files in its working directory.
class Steered : public GameMode {
    bool ReadyToEndMatch() override {
        while (std::filesystem::exists("hang")) std::this_thread::sleep_for(std::chrono::milliseconds{10});
        return std::filesystem::exists("end");
    }
    void HandleMatchHasStarted() override { Log().Info("the match is on"); }
};

} // namespace

int main(int Argc, char** Argv) {
    Game Hosted{"Hosted"};
    Hosted.Register<Steered>("Steered");
    Hosted.Settings.DefaultGameMode = ClassOf<Steered>();
    return RunHosted(Hosted, Argc, Argv);
}
