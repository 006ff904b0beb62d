file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  support/*.c ir/*.c analysis/*.c passes/*.c backend/*.c)
add_library(libassay STATIC ${sources})
set_target_properties(libassay PROPERTIES OUTPUT_NAME assay)
target_link_libraries(libassay PUBLIC m)
