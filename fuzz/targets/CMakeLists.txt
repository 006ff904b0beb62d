# A project of its own, because it needs clang; ../CMakeLists.txt builds it as `fuzz-targets`.
# Only libassay is compiled again: with coverage and sanitizers, and with coverage alone. The harness
# around it is linked as the main build made it, which keeps it out of the coverage and the build short.
cmake_minimum_required(VERSION 3.21)
project(assay-fuzz-targets LANGUAGES C)

set(HARNESS_BUILD "" CACHE PATH "The main build's folder")
set(root ${PROJECT_SOURCE_DIR}/../..)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(coverage -fsanitize-coverage=inline-8bit-counters,pc-table)
set(CMAKE_C_STANDARD 11)

add_subdirectory(${root} assay EXCLUDE_FROM_ALL)
add_library(libassay-fast STATIC $<TARGET_PROPERTY:libassay,SOURCES>)
add_dependencies(libassay-fast libassay) # which generates some of the sources
target_include_directories(libassay-fast PRIVATE $<TARGET_PROPERTY:libassay,INCLUDE_DIRECTORIES>)
target_compile_definitions(libassay-fast PRIVATE $<TARGET_PROPERTY:libassay,COMPILE_DEFINITIONS>)
target_compile_options(libassay-fast PRIVATE -O2 ${coverage})
target_compile_options(libassay PRIVATE -O1 -gline-tables-only ${sanitizers} ${coverage})

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET z3 capstone jansson)
find_library(CADICAL cadical REQUIRED)
find_file(AFL_RUNTIME afl-compiler-rt.o PATHS /usr/lib/afl /usr/local/lib/afl)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-O1 -gline-tables-only -Wall -Wextra -Wconversion -Wno-missing-field-initializers)
include_directories(${root})
set(harness ${HARNESS_BUILD}/fuzz/libharness.a ${HARNESS_BUILD}/smt/libsmt.a
  ${HARNESS_BUILD}/machine-code/libmachine-code.a ${HARNESS_BUILD}/reference-interp/libinterp.a
  ${HARNESS_BUILD}/host/libhost.a)

add_library(shared OBJECT target.c mutate_text.c)
target_link_libraries(shared PUBLIC ${harness} PkgConfig::LIBRARIES ${CADICAL} stdc++ m)
# At a random address, clang 14's AddressSanitizer can collide with its own heap on recent kernels.
target_link_options(libassay INTERFACE ${sanitizers} -no-pie)
target_link_options(shared INTERFACE LINKER:--wrap=internal_error LINKER:-u,__wrap_internal_error)

# With BYTE_PERCENT, the target takes IR and gets our mutator. A FAST one has no sanitizers, but a
# twin that has them, to replay its inputs.
function(fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 "" FAST BYTE_PERCENT "")
  set(library libassay)
  if(_FAST)
    set(library libassay-fast)
    add_executable(libfuzzer-${name}-sanitized ${name}.c)
    target_link_libraries(libfuzzer-${name}-sanitized PRIVATE shared ${harness} libassay)
    target_link_options(libfuzzer-${name}-sanitized PRIVATE -fsanitize=fuzzer)
  endif()
  add_executable(libfuzzer-${name} ${name}.c)
  target_link_libraries(libfuzzer-${name} PRIVATE shared ${harness} ${library})
  target_link_options(libfuzzer-${name} PRIVATE -fsanitize=fuzzer)
  if(DEFINED _BYTE_PERCENT)
    target_sources(libfuzzer-${name} PRIVATE libfuzzer_mutator.c)
    target_compile_definitions(libfuzzer-${name} PRIVATE BYTE_PERCENT=${_BYTE_PERCENT})
  endif()
  if(AFL_RUNTIME)
    add_executable(afl-${name} ${name}.c afl_main.c)
    target_link_libraries(afl-${name} PRIVATE shared ${harness} ${library} ${AFL_RUNTIME})
  endif()
endfunction()

fuzz_target(differential FAST BYTE_PERCENT 0)
fuzz_target(allocator BYTE_PERCENT 0)
fuzz_target(reader BYTE_PERCENT 95)
fuzz_target(rules)

# For `ci/bench drivers`: the edges that the builtin driver's programs cover.
add_executable(blind-differential EXCLUDE_FROM_ALL differential.c blind_mutator.c)
target_link_libraries(blind-differential PRIVATE shared ${harness} libassay-fast)
target_link_options(blind-differential PRIVATE -fsanitize=fuzzer)

# The reader of ELF files is no part of libassay, so it is compiled again here.
fuzz_target(object)
add_library(elf-reader OBJECT ${root}/machine-code/elf_reader.c)
target_compile_options(elf-reader PRIVATE ${sanitizers} ${coverage})
foreach(driver libfuzzer afl)
  if(TARGET ${driver}-object)
    target_link_libraries(${driver}-object PRIVATE elf-reader)
  endif()
endforeach()

# afl-fuzz has no sanitizer's runtime, so its mutator takes the main build's libassay.
add_library(afl-mutator MODULE afl_mutator.c mutate_text.c)
set_target_properties(afl-mutator PROPERTIES PREFIX "")
target_link_libraries(afl-mutator PRIVATE ${harness} ${HARNESS_BUILD}/optimizer/libassay.a
  PkgConfig::LIBRARIES ${CADICAL} stdc++ m)
# It never runs a compiler, so the bounds that contain.c takes from a program do not matter.
target_link_options(afl-mutator PRIVATE $<TARGET_PROPERTY:shared,INTERFACE_LINK_OPTIONS>
  LINKER:--defsym=__executable_start=0)
