file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(host STATIC ${sources})
target_link_libraries(host PUBLIC libassay PkgConfig::JANSSON)
target_include_directories(host PRIVATE ${XXHASH_INCLUDE_DIRS})
