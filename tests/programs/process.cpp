#include "programs/process.h"

#include "support/catch.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace troupe::test {
namespace {

Duration ToDuration(timeval Time) {
    return std::chrono::seconds{Time.tv_sec} + std::chrono::microseconds{Time.tv_usec};
}

} // namespace

Scratch::Scratch() {
    std::string Name = (std::filesystem::temp_directory_path() / "troupe-XXXXXX").string();
    REQUIRE(mkdtemp(Name.data()) != nullptr);
    Path = Name;
}

Scratch::~Scratch() {
    std::error_code Ignored;
    std::filesystem::remove_all(Path, Ignored);
}

std::string Scratch::Read(const std::string& Name) const {
    std::ostringstream Text;
    Text << std::ifstream{Path / Name}.rdbuf();
    return Text.str();
}

void Scratch::Write(const std::string& Name, const std::string& Text) const {
    std::filesystem::create_directories((Path / Name).parent_path());
    std::ofstream{Path / Name} << Text;
}

Lobby::Lobby(const Words& Arguments, const std::string& Program, Words Variables) {
    // The time limit ends it even if the test is killed. A later --for replaces it.
    Words Line{TROUPE_BIN_DIR "/" + Program, "--for", "120"};
    Line.insert(Line.end(), Arguments.begin(), Arguments.end());
    std::vector<char*> Pointers(Line.size() + 1);
    std::ranges::transform(Line, Pointers.begin(), [](std::string& Each) { return Each.data(); });
    std::vector<char*> Environment;
    for (std::string& Each : Variables) Environment.push_back(Each.data());
    for (char** Each = environ; *Each; ++Each) Environment.push_back(*Each);
    Environment.push_back(nullptr);

    posix_spawn_file_actions_t Actions;
    posix_spawn_file_actions_init(&Actions);
    posix_spawn_file_actions_addchdir_np(&Actions, Folder.GetPath().c_str());
    posix_spawn_file_actions_addopen(&Actions, STDOUT_FILENO, "stdout", O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&Actions, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT, 0600);
    const int Error = posix_spawn(&Id, Line.front().c_str(), &Actions, nullptr, Pointers.data(), Environment.data());
    posix_spawn_file_actions_destroy(&Actions);
    REQUIRE(Error == 0);
}

Lobby::~Lobby() {
    Signal(SIGKILL);
    if (!Ended) waitpid(Id, nullptr, 0);
}

nlohmann::json Lobby::GetState() const {
    if (!std::filesystem::exists(Folder.GetPath() / "state.json")) return {};
    return nlohmann::json::parse(Folder.Read("state.json"));
}

void Lobby::Await(const std::string& Text) const {
    const bool Said = Eventually([&] { return GetOutput().find(Text) != std::string::npos; });
    INFO("waiting for \"" << Text << "\" in:\n" << GetOutput() << GetErrors());
    REQUIRE(Said);
}

std::string Lobby::AwaitAddress() const {
    const std::string Lead = "listening on ";
    Await(Lead);
    const std::string Output = GetOutput();
    const std::size_t Start = Output.find(Lead) + Lead.size();
    return Output.substr(Start, Output.find('\n', Start) - Start);
}

int Lobby::AwaitExit() {
    const bool Exited = Eventually([this] { return !IsRunning(); });
    INFO(GetOutput() << GetErrors());
    REQUIRE(Exited);
    return ExitCode;
}

bool Lobby::IsRunning() {
    int Status = 0;
    rusage Usage{};
    if (!Ended && wait4(Id, &Status, WNOHANG, &Usage) == Id) {
        Ended = Clock::now();
        ExitCode = WIFEXITED(Status) ? WEXITSTATUS(Status) : -WTERMSIG(Status);
        ProcessorTime = ToDuration(Usage.ru_utime) + ToDuration(Usage.ru_stime);
    }
    return !Ended;
}

void Lobby::Signal(int Number) {
    if (IsRunning()) kill(Id, Number);
}

Duration Lobby::GetLifetime() const { return Ended.value_or(Clock::now()) - Started; }

} // namespace troupe::test
