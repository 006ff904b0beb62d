#!/usr/bin/env bash
# A sample of LLVM's own tests: each that is valid reads or names its unsupported feature, printing
# is a fixed point, and llvm-as accepts what we print.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
need_suite llvm-test

every=16
[[ ${ASSAY_SANITIZE:-} != ON ]] || every=128
folders=(CorrelatedValuePropagation GVN IndVarSimplify Inline InstCombine InstSimplify JumpThreading
    LICM LoopVectorize Mem2Reg SCCP SROA SimplifyCFG)
beyond_c='vscale|personality|addrspace|atomic|fence|cmpxchg|\basm\b|half|bfloat|fp80|fp128|musttail|callbr|token'
beyond_c+='|datalayout = "(E|.*p[0-9]*:(8|16|32|40))|llvm\.(masked|x86|aarch64|arm|experimental|coro|vp)'
total=0
whole=0
while IFS= read -r file; do
    assay opt -O0 "$file" -o first.ll 2>errors || true
    if [[ -s errors ]] && ! grep -q 'unsupported: ' errors; then
        ! llvm-as-22 "$file" -o /dev/null 2>/dev/null || fail "$file: $(head -1 errors)"
        continue
    fi
    if ! grep -qE "$beyond_c" "$file"; then
        total=$((total + 1))
        [[ -s errors ]] || whole=$((whole + 1))
    fi
    [[ -f first.ll ]] || continue
    assay opt -O0 first.ll 2>/dev/null | cmp - first.ll || fail "$file: no fixed point"
    llvm-as-22 first.ll -o /dev/null || fail "$file: llvm-as rejects our text"
    rm first.ll
done < <(find "${folders[@]/#/$SUITES/llvm-test/Transforms/}" -maxdepth 1 -name '*.ll' |
    LC_ALL=C sort | awk -v every="$every" 'NR % every == 1')

echo "$whole of $total files without features beyond C are wholly inside the subset"
[[ ${ASSAY_SANITIZE:-} == ON ]] || ((whole * 100 >= total * 95)) || fail "fewer than 95% read"
