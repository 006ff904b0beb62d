file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(assay ${sources})
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(assay PRIVATE harness host)
# The manual page and the completions come from the same tables as --help.
add_custom_command(TARGET assay POST_BUILD
  COMMAND assay --man > assay.1
  COMMAND assay --bash-completion > assay.bash)
