#pragma once

#include "files/scratch_folder.h"
#include "support/catch.h"

#include <troupe/net/message_bus.h>

#include <fstream>

namespace troupe::test {

using Catch::Matchers::ContainsSubstring;
using namespace std::chrono_literals;

/// Buses on loopback, on virtual time, that meet in a folder of their own.
class Neighbourhood {
public:
    BusOptions Advertising() const { return {.Advertise = true, .RuntimeFolder = GetFolder("here")}; }
    BusOptions Discovering() const { return {.Discover = true, .RuntimeFolder = GetFolder("here")}; }
    /// As on another machine, which shares no folder.
    BusOptions Listening(const std::string& Key) const {
        return {.Advertise = true, .RuntimeFolder = GetFolder("far"), .Listen = "127.0.0.1:0", .KeyFile = Key};
    }
    BusOptions Calling(UdpEndpoint Peer, const std::string& Key) const {
        return {.RuntimeFolder = GetFolder("here"), .Peers = {Peer.ToString()}, .KeyFile = Key};
    }

    std::string GetFolder(const std::string& Name) const { return (Scratch.Path / Name).string(); }
    std::string WriteKey(char Digit) const {
        const std::string File = GetFolder(std::string{Digit} + ".key");
        std::ofstream{File} << std::string(64, Digit) << "\n";
        return File;
    }

    /// Advances by a fiftieth of a second at a time.
    bool RunUntil(const std::function<bool()>& Condition, Seconds Limit = 120s) {
        for (const Seconds End = Now + Limit; !Condition(); Now += 20ms) {
            if (Now > End) return false;
            Step(Now);
        }
        return true;
    }
    void RunFor(Seconds Span) {
        RunUntil([] { return false; }, Span);
    }

    std::function<void(Seconds)> Step;

private:
    ScratchFolder Scratch;
    Seconds Now{0};
};

} // namespace troupe::test
