file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/frontend/[^/]+$")
troupe_add_layer(net net ${sources})
target_link_libraries(troupe_net
    PUBLIC troupe_engine
    PRIVATE $<BUILD_INTERFACE:troupe_engine_internals> spdlog::spdlog Threads::Threads
        PkgConfig::TroupeENet PkgConfig::TroupeSodium PkgConfig::TroupeZstd)
target_link_libraries(troupe_net_internals INTERFACE troupe_engine_internals)

if(TROUPE_BUILD_FRONTEND)
    add_subdirectory(src/frontend)
endif()
