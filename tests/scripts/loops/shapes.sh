#!/usr/bin/env bash
# Vectorized loops equal clang's scalar ones at every trip count from 0 to 70, on all four engines.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

clang-22 -O2 -Xclang -disable-llvm-passes -ffp-contract=off -fno-strict-aliasing -S -emit-llvm \
    "$ASSAY_ROOT/tests/data/loops/shapes.c" -o shapes.ll
clang-22 -w shapes.ll -o scalar
./scalar >expected

assay opt shapes.ll --vector-width 4 --verify --remarks -o 4.ll 2>remarks
while read -r name _; do
    grep -q "^$name:.*loop vectorized with 4 lanes" remarks || fail "$(grep "^$name:" remarks)"
done <expected
for engine in interp native x86_64 aarch64; do
    assay run 4.ll -O0 --engine "$engine" | diff expected - || fail "4 lanes on $engine"
done

# Width 0 leaves it to the cost model.
for width in 0 2 16; do
    assay opt shapes.ll --vector-width "$width" --verify -o other.ll
    for engine in native aarch64; do
        assay run other.ll -O0 --engine "$engine" | diff expected - || fail "$width lanes on $engine"
    done
done
