#!/usr/bin/env bash
# Cross-builds libassay alone, fetched by another project, and runs the JIT's tests under qemu-user.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
release_only

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(embedder C)
include(FetchContent)
FetchContent_Declare(assay SOURCE_DIR ${root})
FetchContent_MakeAvailable(assay)

file(GLOB sources ${root}/examples/tracevm/*.c)
add_executable(tracevm ${sources})
target_link_libraries(tracevm assay::assay)

include_directories(${root} ${root}/optimizer/include ${root}/tests/data/cross)
foreach(test api/builder api/module api/operations trace/checks trace/types)
  get_filename_component(name ${test} NAME)
  add_executable(${name} ${root}/tests/unit/${test}.c)
  target_link_libraries(${name} libassay)
endforeach()
END
cmake -G Ninja -B build -Droot="$ASSAY_ROOT" -DCMAKE_SYSTEM_NAME=Linux \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc >/dev/null
grep -q -- '-O2 .*optimizer/api/code.c' build/compile_commands.json || fail "libassay is not optimized"

# Without optimization it builds in half the time.
cmake -B build -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG= >/dev/null
cmake --build build --parallel "$(nproc)" >build.log || fail "$(cat build.log)"

on_aarch64=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
for test in builder module operations checks types; do
    "${on_aarch64[@]}" "build/$test"
done
for name in changing mix sum; do
    script=$ASSAY_ROOT/examples/tracevm/scripts/$name
    "${on_aarch64[@]}" build/tracevm --dump "$script.tv" 2>traces.ll | diff - "$script.expected"
    exits 1 grep 'not compiled' traces.ll
done
