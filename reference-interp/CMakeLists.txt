file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(interp STATIC ${sources})
target_link_libraries(interp PUBLIC host libassay)
