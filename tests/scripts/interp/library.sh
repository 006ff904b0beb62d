#!/usr/bin/env bash
# The modelled C library prints what the real one does, in the interpreter and under emulation.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

source_file=$ASSAY_ROOT/tests/data/interp/library.c
clang-22 -w "$source_file" -lm -o reference
exits 3 ./reference >expected

for level in -O0 -O2; do
    clang-22 -w "$level" -S -emit-llvm "$source_file" -o program.ll
    for engine in interp "$(uname -m)"; do
        exits 3 assay run --engine "$engine" program.ll >actual
        diff expected actual || fail "$engine, from clang $level"
    done
    assay diff program.ll >verdict || fail "$(<verdict)"
done
