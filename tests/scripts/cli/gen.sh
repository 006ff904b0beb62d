#!/usr/bin/env bash
# A generated program is valid to LLVM, and prints the same checksum there as in our interpreter.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for seed in {1..12}; do
    assay gen --seed "$seed" -o program.ll
    assay gen --seed "$seed" | cmp - program.ll || fail "seed $seed is not repeatable"
    [[ $(assay run --engine interp program.ll) == "$(lli-22 -O0 program.ll)" ]] || fail "seed $seed"
    assay gen --seed "$seed" --style idioms | llvm-as-22 -o /dev/null
done
