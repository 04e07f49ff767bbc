file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
troupe_add_layer(net ${sources})
target_link_libraries(troupe_net PUBLIC troupe_engine PRIVATE troupe_engine_internals PkgConfig::ENet PkgConfig::Sodium)
target_link_libraries(troupe_net_internals INTERFACE troupe_engine_internals)
