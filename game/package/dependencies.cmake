# What a game needs to link Troupe. Troupe's own build and its installed package both read this.
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(tl-expected REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# The prefix keeps these apart from a game's own search for the same libraries.
pkg_check_modules(TroupeENet REQUIRED IMPORTED_TARGET libenet)
pkg_check_modules(TroupeSodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(TroupeZstd REQUIRED IMPORTED_TARGET libzstd)

# Only troupe::hosting and troupe-sessions need it.
pkg_check_modules(TroupeHttplib QUIET IMPORTED_TARGET cpp-httplib)
