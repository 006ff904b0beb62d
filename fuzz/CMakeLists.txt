file(GLOB sources CONFIGURE_DEPENDS engines/*.c compilers/*.c oracle/*.c generate/*.c checker/*.c reduce/*.c campaign/*.c report/*.c)

# The tests of our passes and back ends lie at the edges of what each may do, so they go into the
# command as seeds: one string after another, and then an empty one.
set(tests ${PROJECT_SOURCE_DIR}/tests/ir)
file(GLOB seeds CONFIGURE_DEPENDS ${tests}/aarch64/*.ll ${tests}/backend/*.ll ${tests}/loops/*.ll
  ${tests}/passes/*.ll ${tests}/rules/*.ll)
list(TRANSFORM seeds REPLACE "(.+)" [[".incbin \\"\1\\"\\n.byte 0\\n"]] OUTPUT_VARIABLE included)
list(JOIN included "\n" included)
file(CONFIGURE OUTPUT own_seeds.c CONTENT [[
__asm__(".pushsection .rodata\n.globl own_seed_texts\n.hidden own_seed_texts\nown_seed_texts:\n"
${included}
".byte 0\n.popsection");
]])
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/own_seeds.c PROPERTIES OBJECT_DEPENDS "${seeds}")

add_library(harness STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/own_seeds.c)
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
