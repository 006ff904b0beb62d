include(rules/generate.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  support/*.c ir/*.c analysis/*.c rules/*.c passes/*.c backend/*.c)
list(FILTER sources EXCLUDE REGEX "/rules/generate/[^/]+$")
add_library(libassay STATIC ${sources} ${generated_rules})
set_target_properties(libassay PROPERTIES OUTPUT_NAME assay)
target_link_libraries(libassay PUBLIC m)
