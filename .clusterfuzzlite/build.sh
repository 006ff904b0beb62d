#!/usr/bin/env bash
# Builds the fuzz targets as OSS-Fuzz and ClusterFuzzLite expect: from the checkout's root, with
# $CC, $CFLAGS, $CXX, $CXXFLAGS and $LIB_FUZZING_ENGINE, working in $WORK and leaving all in $OUT.
set -euo pipefail
read -r -a c_flags <<<"$CFLAGS"
read -r -a link_flags <<<"$CXXFLAGS $LIB_FUZZING_ENGINE $(pkg-config --libs z3 unicorn capstone jansson)"

cmake -S . -B "$WORK/build" -G Ninja -DCMAKE_BUILD_TYPE=None -DASSAY_TESTS=OFF
cmake --build "$WORK/build" --target harness
libraries=("$WORK"/build/{fuzz/libharness,smt/libsmt,machine-code/libmachine-code,reference-interp/libinterp,host/libhost,optimizer/libassay}.a)

# build_target NAME SEEDS [BYTE_PERCENT]: with BYTE_PERCENT it takes IR and gets our mutator.
build_target() {
    local part parts=("$1" target) objects=()
    (($# < 3)) || parts+=(mutate_text libfuzzer_mutator)
    for part in "${parts[@]}"; do
        objects+=("$WORK/$1-$part.o")
        "$CC" "${c_flags[@]}" -D_GNU_SOURCE -DBYTE_PERCENT="${3:-0}" -I. \
            -c "fuzz/targets/$part.c" -o "${objects[-1]}"
    done
    # The machine that runs a target has only $OUT, so the shared libraries go there too.
    "$CXX" "${objects[@]}" "${libraries[@]}" "${link_flags[@]}" -o "$OUT/$1" \
        -Wl,--wrap=internal_error,-u,__wrap_internal_error,-rpath,\$ORIGIN/lib
    ldd "$OUT/$1" | awk '/lib(z3|unicorn|capstone|jansson)/ { print $3 }' |
        xargs -I{} cp -n {} "$OUT/lib"
    git ls-files "$2" | zip -q -@ "$OUT/$1_seed_corpus.zip"
}

mkdir -p "$OUT/lib"
build_target differential 'tests/ir/*.ll' 0
build_target allocator 'tests/ir/*.ll' 0
build_target reader '*.ll' 95
build_target rules '*.rules'
build_target object 'tests/data/objects/*.o'
