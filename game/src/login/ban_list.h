#pragma once

#include <troupe/game/game_session.h>

#include <string>
#include <vector>

namespace troupe::detail {

/// A server's bans. With a file, each change is saved at once.
class BanList {
public:
    /// Reads `NewFile`, which need not exist yet. Without a name, the list stays as it is.
    Result<> Load(std::string NewFile);

    Result<> Add(Ban Entry);
    Result<> Remove(std::string_view IdOrAddress);
    const Ban* Find(const LoginRequest& Request) const;
    const std::vector<Ban>& GetAll() const { return Entries; }

private:
    Result<> Save() const;

    std::string File;
    std::vector<Ban> Entries;
};

} // namespace troupe::detail
