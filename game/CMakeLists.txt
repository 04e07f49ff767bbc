file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB_RECURSE testing_sources CONFIGURE_DEPENDS src/testing/*.cpp)
file(GLOB_RECURSE hosting_sources CONFIGURE_DEPENDS src/hosting/*.cpp)
list(REMOVE_ITEM sources ${hosting_sources} ${testing_sources})

# BUILD_INTERFACE marks what has only headers, and so is not needed to link an installed Troupe.
troupe_add_layer(game troupe ${sources})
target_link_libraries(troupe_game
    PUBLIC troupe_net
    PRIVATE $<BUILD_INTERFACE:troupe_net_internals> $<BUILD_INTERFACE:CLI11::CLI11> spdlog::spdlog)
target_link_libraries(troupe_game_internals INTERFACE troupe_net_internals)

# These two are built only for a program that links them, so that a game carries neither unasked.
troupe_add_library(testing testing EXCLUDE_FROM_ALL ${testing_sources})
target_link_libraries(troupe_testing PUBLIC troupe_game PRIVATE $<BUILD_INTERFACE:troupe_game_internals>)

find_package(nlohmann_json QUIET)
if(TroupeHttplib_FOUND AND nlohmann_json_FOUND)
    troupe_add_library(hosting hosting EXCLUDE_FROM_ALL ${hosting_sources})
    target_link_libraries(troupe_hosting
        PUBLIC troupe_game
        PRIVATE $<BUILD_INTERFACE:troupe_game_internals> $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
            PkgConfig::TroupeHttplib Threads::Threads)
else()
    message(STATUS "Without cpp-httplib and nlohmann-json there is no troupe::hosting")
endif()
