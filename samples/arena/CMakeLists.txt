add_library(arena_game STATIC fighter.cpp match.cpp)
target_include_directories(arena_game PUBLIC .)
target_link_libraries(arena_game PUBLIC troupe::troupe)
troupe_set_options(arena_game)

add_executable(arena main.cpp)
target_link_libraries(arena PRIVATE arena_game)
troupe_set_options(arena)
add_dependencies(troupe_samples arena)

# The window is built where its libraries and a font are found. Nothing else needs them.
pkg_check_modules(SDL QUIET IMPORTED_TARGET sdl2 SDL2_ttf)
find_file(ARENA_FONT DejaVuSansMono.ttf
    PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-mono-fonts TTF DOC "The arena window's font")
if(SDL_FOUND AND ARENA_FONT)
    add_executable(arena_window window.cpp)
    target_link_libraries(arena_window PRIVATE arena_game PkgConfig::SDL)
    target_compile_definitions(arena_window PRIVATE ARENA_FONT="${ARENA_FONT}")
    troupe_set_options(arena_window)
    add_dependencies(troupe_samples arena_window)
endif()
