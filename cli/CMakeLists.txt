file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(assay ${sources})
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(assay PRIVATE harness host)
