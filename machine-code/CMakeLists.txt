file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(machine-code STATIC ${sources})
target_link_libraries(machine-code PUBLIC libassay PkgConfig::CAPSTONE)
