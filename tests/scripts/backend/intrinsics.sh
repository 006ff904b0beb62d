#!/usr/bin/env bash
# SSE and NEON intrinsics give what clang's code does: compiled for either target, and interpreted.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for target in x86_64 aarch64; do
    options=(--target="$target-linux-gnu")
    [[ $target == aarch64 ]] || options+=(-msse4.1)
    # Later versions spell some of them as generic operations.
    clang-19 "${options[@]}" -S -emit-llvm "$ASSAY_ROOT/tests/data/backend/intrinsics.c" -o all.ll
    assay opt all.ll -O1 -o ours.ll
    llc-22 -O0 -relocation-model=pic -filetype=obj all.ll -o theirs.o
    assay compile ours.ll -O0 --verify -o ours.o
    for whose in theirs ours; do
        "$target-linux-gnu-gcc" "$whose.o" -o program
        run_on "$target" ./program >"$whose"
    done
    diff theirs ours || fail "compiled for $target"
    assay run ours.ll -O0 --engine interp | diff theirs - || fail "interpreted for $target"
    llvm-as-22 ours.ll -o /dev/null

    while IFS='"' read -r _ name _; do
        grep -q "llvm[.a-z0-9]*\.${name}[.(]" all.ll || fail "$name is not tested"
    done < <(grep "^$([[ $target == aarch64 ]] && echo NEON || echo X86)(" \
        "$ASSAY_ROOT/optimizer/ir/simd.def")
done
