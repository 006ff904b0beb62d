#!/usr/bin/env bash
# LLVM's own tests: each reads or names its unsupported feature, printing is a fixed point, and
# llvm-as accepts what we print.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
need_shared llvm-tests

total=0
whole=0
while IFS= read -r file; do
    total=$((total + 1))
    [[ ${ASSAY_SANITIZE:-} != ON || $((total % 8)) == 0 ]] || continue
    assay opt -O0 "$file" -o first.ll 2>errors || true
    if [[ -s errors ]]; then
        grep -q 'unsupported: ' errors || fail "$file: $(head -1 errors)"
    else
        whole=$((whole + 1))
    fi
    [[ -f first.ll ]] || continue
    assay opt -O0 first.ll 2>/dev/null | cmp - first.ll || fail "$file: no fixed point"
    llvm-as-22 first.ll -o /dev/null || fail "$file: llvm-as rejects our text"
    rm first.ll
done < <(find "$SHARED/llvm-tests" -name '*.ll' | sort)

echo "$whole of $total files are wholly inside the subset"
[[ ${ASSAY_SANITIZE:-} == ON ]] || ((whole * 100 >= total * 95)) || fail "fewer than 95% read"
