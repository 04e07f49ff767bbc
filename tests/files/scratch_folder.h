#pragma once

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

#include <stdlib.h>

/// An empty folder that goes with all that is in it.
class ScratchFolder {
public:
    ScratchFolder() {
        std::string Pattern = (std::filesystem::temp_directory_path() / "troupe-XXXXXX").string();
        if (!mkdtemp(Pattern.data())) throw std::runtime_error{"cannot create " + Pattern};
        Path = Pattern;
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(Path); }

    void Write(const std::string& Name, const std::string& Text) const {
        std::filesystem::create_directories((Path / Name).parent_path());
        std::ofstream{Path / Name, std::ios::binary} << Text;
    }

    std::filesystem::path Path;
};
