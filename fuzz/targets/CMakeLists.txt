# A project of its own, because it needs clang; ../CMakeLists.txt builds it as `fuzz-targets`.
# Only libassay is compiled again, with coverage and sanitizers. The harness around it is linked
# as the main build made it, which keeps it out of the coverage and the build short.
cmake_minimum_required(VERSION 3.21)
project(assay-fuzz-targets LANGUAGES C)

set(HARNESS_BUILD "" CACHE PATH "The main build's folder")
set(root ${PROJECT_SOURCE_DIR}/../..)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
set(CMAKE_C_STANDARD 11)

add_subdirectory(${root} assay EXCLUDE_FROM_ALL)
target_compile_options(libassay PRIVATE -O1 -gline-tables-only ${sanitizers}
  -fsanitize-coverage=inline-8bit-counters,pc-table)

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
target_link_libraries(shared PUBLIC ${harness} libassay PkgConfig::LIBRARIES ${CADICAL} stdc++)
# At a random address, clang 14's AddressSanitizer can collide with its own heap on recent kernels.
target_link_options(shared INTERFACE ${sanitizers} -no-pie
  LINKER:--wrap=internal_error LINKER:-u,__wrap_internal_error)

# With BYTE_PERCENT, the target takes IR and gets our mutator.
function(fuzz_target name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" BYTE_PERCENT "")
  add_executable(libfuzzer-${name} ${name}.c)
  target_link_libraries(libfuzzer-${name} PRIVATE shared)
  target_link_options(libfuzzer-${name} PRIVATE -fsanitize=fuzzer)
  if(DEFINED _BYTE_PERCENT)
    target_sources(libfuzzer-${name} PRIVATE libfuzzer_mutator.c)
    target_compile_definitions(libfuzzer-${name} PRIVATE BYTE_PERCENT=${_BYTE_PERCENT})
  endif()
  if(AFL_RUNTIME)
    add_executable(afl-${name} ${name}.c afl_main.c)
    target_link_libraries(afl-${name} PRIVATE shared ${AFL_RUNTIME})
  endif()
endfunction()

fuzz_target(differential BYTE_PERCENT 0)
fuzz_target(allocator BYTE_PERCENT 0)
fuzz_target(reader BYTE_PERCENT 95)
fuzz_target(rules)

# The reader of ELF files is no part of libassay, so it is compiled again here.
fuzz_target(object)
add_library(elf-reader OBJECT ${root}/machine-code/elf_reader.c)
target_compile_options(elf-reader PRIVATE ${sanitizers}
  -fsanitize-coverage=inline-8bit-counters,pc-table)
foreach(driver libfuzzer afl)
  if(TARGET ${driver}-object)
    target_link_libraries(${driver}-object PRIVATE elf-reader)
  endif()
endforeach()

# afl-fuzz has no sanitizer's runtime, so its mutator takes the main build's libassay.
add_library(afl-mutator MODULE afl_mutator.c mutate_text.c)
set_target_properties(afl-mutator PROPERTIES PREFIX "")
target_link_libraries(afl-mutator PRIVATE ${harness} ${HARNESS_BUILD}/optimizer/libassay.a m)
