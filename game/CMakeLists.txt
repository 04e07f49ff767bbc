file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE testing_sources CONFIGURE_DEPENDS src/testing/*.cpp)
file(GLOB_RECURSE hosting_sources CONFIGURE_DEPENDS src/hosting/*.cpp)
list(REMOVE_ITEM sources ${hosting_sources} ${testing_sources})

troupe_add_layer(game ${sources})
target_link_libraries(troupe_game PUBLIC troupe_net PRIVATE troupe_net_internals CLI11::CLI11 spdlog::spdlog)
target_link_libraries(troupe_game_internals INTERFACE troupe_net_internals)
add_library(troupe::troupe ALIAS troupe_game)

# The test harness is a library of its own, so that a shipped game does not carry it.
add_library(troupe_testing STATIC ${testing_sources} CMakeLists.txt)
set_target_properties(troupe_testing PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(troupe_testing PUBLIC troupe_game PRIVATE troupe_game_internals)
troupe_set_options(troupe_testing)
add_library(troupe::testing ALIAS troupe_testing)

# Hosting needs cpp-httplib and nlohmann-json, and is built only for a game that links it.
pkg_check_modules(Httplib QUIET IMPORTED_TARGET cpp-httplib)
find_package(nlohmann_json QUIET)
if(Httplib_FOUND AND nlohmann_json_FOUND)
    find_package(Threads REQUIRED)
    add_library(troupe_hosting STATIC EXCLUDE_FROM_ALL ${hosting_sources})
    target_link_libraries(troupe_hosting
        PUBLIC troupe_game PRIVATE troupe_game_internals PkgConfig::Httplib nlohmann_json::nlohmann_json Threads::Threads)
    troupe_set_options(troupe_hosting)
    add_library(troupe::hosting ALIAS troupe_hosting)
else()
    message(STATUS "Without cpp-httplib and nlohmann-json there is no troupe::hosting")
endif()
