cmake_minimum_required(VERSION 3.22)
project(Starter LANGUAGES CXX)

if(NOT TARGET troupe::troupe)
    find_package(troupe 0.1 REQUIRED)
endif()

# The rules are a library, so that the program and its tests share them.
add_library(starter_game STATIC game.cpp)
target_link_libraries(starter_game PUBLIC troupe::troupe)

add_executable(starter main.cpp)
target_link_libraries(starter PRIVATE starter_game)

find_package(Catch2 REQUIRED)
add_executable(starter_tests game_test.cpp)
target_link_libraries(starter_tests PRIVATE starter_game troupe::testing Catch2::Catch2WithMain)

enable_testing()
add_test(NAME starter_tests COMMAND starter_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
