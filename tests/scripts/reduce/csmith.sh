#!/usr/bin/env bash
# A miscompiled Csmith program shrinks to a few defined instructions, the same for any number of jobs.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

optimizer="sed 's/= sext /= zext /'"
csmith --seed 6 >program.c
clang-22 -w -S -emit-llvm -I/usr/include/csmith program.c -o 'the program.ll'
cp 'the program.ll' before.ll

assay reduce 'the program.ll' --optimizer "$optimizer" -o small.ll 2>progress
cmp 'the program.ll' before.ll || fail "the input changed"
grep -q '^reduced [0-9]* instructions to 2 ' progress || fail "$(<progress)"
FileCheck <(printf '%s\n' 'CHECK: ; failure: wrong-value' 'CHECK: ; command: assay diff FILE --optimizer' \
    'CHECK: ; expected: returns' 'CHECK: ; actual: returns' 'CHECK: = sext ') <small.ll
llvm-as-22 small.ll -o /dev/null
exits 1 assay diff small.ll --optimizer "$optimizer" >/dev/null
assay diff small.ll >/dev/null || fail "it is no regression test for our own compiler"

assay reduce before.ll --optimizer "$optimizer" --jobs 3 --quiet >parallel.ll
cmp small.ll parallel.ll || fail "more jobs gave another result"
