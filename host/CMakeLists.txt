file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(host STATIC ${sources})
target_link_libraries(host PUBLIC libassay PkgConfig::JANSSON)
