file(GLOB sources CONFIGURE_DEPENDS engines/*.c compilers/*.c oracle/*.c generate/*.c checker/*.c reduce/*.c campaign/*.c report/*.c)
add_library(harness STATIC ${sources})
target_link_libraries(harness PUBLIC smt libassay PkgConfig::CAPSTONE ${CMAKE_DL_LIBS})
target_include_directories(harness PRIVATE ${UNICORN_INCLUDE_DIRS}) # see engines/unicorn.h
# engines/contain.c turns a broken invariant into a finding.
target_link_options(harness INTERFACE LINKER:--wrap=internal_error LINKER:-u,__wrap_internal_error)

# The libFuzzer and AFL++ targets are not built by default; `assay fuzz --driver` asks for them.
find_program(ASSAY_CLANG NAMES clang-14 clang DOC "A clang with libFuzzer and sanitizers")
set(targets_build ${PROJECT_BINARY_DIR}/fuzz-targets)
add_custom_command(OUTPUT ${targets_build}/cmake_install.cmake
  COMMAND ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_SOURCE_DIR}/targets -B ${targets_build}
    -G ${CMAKE_GENERATOR} -DCMAKE_C_COMPILER=${ASSAY_CLANG} -DHARNESS_BUILD=${PROJECT_BINARY_DIR}
    -DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}
  VERBATIM)
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_custom_target(fuzz-targets
  COMMAND ${CMAKE_COMMAND} --build ${targets_build} --parallel ${cores}
  DEPENDS harness ${targets_build}/cmake_install.cmake
  VERBATIM)
install(DIRECTORY ${targets_build}/ DESTINATION libexec/assay OPTIONAL USE_SOURCE_PERMISSIONS
  FILES_MATCHING PATTERN libfuzzer-* PATTERN afl-* PATTERN CMakeFiles EXCLUDE PATTERN assay EXCLUDE)
