#!/usr/bin/env bash
# The unit-stride loops of LLVM's gcc-examples.ll at -O2, with and without the vectorizer.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

"$ASSAY_ROOT/ci/suites" llvm-test
examples=$SUITES/llvm-test/Transforms/LoopVectorize/gcc-examples.ll

# Examples 3 and 4 claim an alignment that makes them undefined from their second iteration on.
sed -E '/load|store/s/align 16/align 4/' "$examples" >examples.ll
cc -O2 -c "$ASSAY_ROOT/tests/data/loops/examples_main.c" -o main.o
assay compile examples.ll -o vector.o
assay compile examples.ll --no-vectorize -o scalar.o
clang-22 -w -O2 -c examples.ll -o clang.o
for build in scalar vector clang; do
    cc main.o "$build.o" -o "$build"
done

shopt -s inherit_errexit
for example in 1 2 3 4 8 9 10a 10b 12 21 23 24 25; do
    calls=200000
    [[ $example != 8 ]] || calls=10000
    commands=()
    for build in scalar vector clang; do
        commands+=("./$build $example $calls >$build.out" "./$build $example 0 >/dev/null")
    done
    running=$(net_seconds "${commands[@]}")
    cmp -s clang.out scalar.out || fail "example $example: the scalar code is wrong"
    cmp -s clang.out vector.out || fail "example $example: the vector code is wrong"
    awk -v calls="$calls" '{ print $1, $2 * 1e9 / calls, $3 * 1e9 / calls, $2 / $3, $3 / $4 }' \
        <<<"example$example $running"
done >vectors.times
table function 'scalar, ns a call:%.0f' 'vector, ns:%.0f' 'times as fast:%.1f' \
    'time against clang-22 -O2:%.2f' <vectors.times
