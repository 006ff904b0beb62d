#!/usr/bin/env bash
# The options of `assay opt`, and how it fails.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >in.ll <<'IR'
define i8 @f(i8 %x) {
  %slot = alloca i8
  store i8 %x, ptr %slot
  %v = load i8, ptr %slot
  ret i8 %v
}
IR

assay opt -O0 in.ll | grep -q alloca || fail "-O0 changed the function"
assay opt - <in.ll | grep -q 'ret i8 %x' || fail "the default level left the alloca"

assay opt in.ll --passes dce,sroa --steps 1 2>step | grep -q alloca || fail "ran past the limit"
grep -q 'step 1: dce, on @f' step || fail "the last step is not named"

echo old >out.ll
exits 2 assay opt in.ll --passes sroa,gnv -o out.ll 2>error
grep -q "unknown pass 'gnv'.*gvn" error || fail "no suggestion for a mistyped pass"
exits 2 assay opt in.ll --passes sroa, -o out.ll
exits 2 assay opt in.ll --vector-width 3 -o out.ll
[[ $(<out.ll) == old ]] || fail "a failed run touched the output"

for seed in 1 2 3 4 5; do
    assay opt in.ll --stress "$seed" --verify >first.ll
    assay opt in.ll --stress "$seed" | cmp - first.ll
done
