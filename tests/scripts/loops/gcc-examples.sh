#!/usr/bin/env bash
# At width 4 every function of LLVM's gcc-examples.ll is vectorized, and equals the scalar loop.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
need_suite llvm-test
examples=$SUITES/llvm-test/Transforms/LoopVectorize/gcc-examples.ll

assay opt "$examples" --passes vectorize --vector-width 4 --verify --remarks -o vector.ll 2>remarks
[[ $(grep -c 'loop vectorized with 4 lanes' remarks) == 20 ]] || fail "not 20 loops: $(cat remarks)"
[[ $(grep -c '^example4:.*never runs' remarks) == 2 ]] || fail "the dead loops must stay scalar"
[[ $(grep 'run-time test' remarks | cut -d : -f 1) == example23 ]] || fail "only 23 needs a test"
[[ $(awk '/^define/ { f = $0 } /<4 x / { print f }' vector.ll | sort -u | wc -l) == 16 ]] ||
    fail "not all 16 functions have vectors"

# The driver gives each example arguments for which it is defined.
clang-22 -O1 -S -emit-llvm "$ASSAY_ROOT/tests/data/loops/examples_main.c" -o main.ll
llvm-link-22 --suppress-warnings -S main.ll "$examples" -o scalar.ll
clang-22 -w scalar.ll -o scalar
./scalar >expected
assay opt scalar.ll --passes vectorize --vector-width 4 --verify -o vector.ll
for engine in interp native x86_64 aarch64; do
    assay run vector.ll -O0 --engine "$engine" | diff expected - || fail "on $engine"
done
