#!/usr/bin/env bash
# A sample of ci/programs: real C from three clangs agrees on all four engines, and prints what is
# expected at full size.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

export ASSAY_BUILD
corpus=$ASSAY_ROOT/corpus
SMALL=1 VERSIONS=14 "$ASSAY_ROOT/ci/programs" "$corpus/programs/stack_vm.c"
SMALL=1 VERSIONS=19 "$ASSAY_ROOT/ci/programs" "$corpus/programs/struct_geometry.c"
SMALL=1 VERSIONS=22 "$ASSAY_ROOT/ci/programs" "$corpus/programs/hash_mix.c"

for source in "$corpus"/*programs/*.c; do
    clang-22 -w -ffp-contract=off -S -emit-llvm "$source" -o program.ll
    assay run program.ll | cmp - "${source%.c}.expected"
done
