file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
troupe_add_layer(engine engine ${sources})
target_link_libraries(troupe_engine
    PUBLIC fmt::fmt glm::glm tl::expected
    PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus)
