include(rules/generate.cmake)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  support/*.c ir/*.c analysis/*.c rules/*.c passes/*.c backend/*.c api/*.c trace/*.c)
list(FILTER sources EXCLUDE REGEX "/rules/generate/[^/]+$")

# The harness links this one, in which every name is visible.
add_library(libassay STATIC ${sources} ${generated_rules})
set_target_properties(libassay PROPERTIES OUTPUT_NAME assay)
target_link_libraries(libassay PUBLIC m ${CMAKE_DL_LIBS})

# Embedders link assay::assay: the same code as one object whose only global names are the public
# ones, so that ours cannot clash with theirs.
set(sealed ${CMAKE_CURRENT_BINARY_DIR}/assay.o)
add_custom_command(OUTPUT ${sealed}
  COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:libassay> -o ${sealed}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=assay_* ${sealed}
  DEPENDS libassay
  VERBATIM)
add_library(assay_public STATIC ${sealed})
add_library(assay::assay ALIAS assay_public)
set_target_properties(assay_public PROPERTIES
  OUTPUT_NAME assay EXPORT_NAME assay LINKER_LANGUAGE C
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(assay_public INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(assay_public INTERFACE m ${CMAKE_DL_LIBS})
