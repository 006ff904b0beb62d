#!/usr/bin/env bash
# The vector kernels get their special instructions and compute what gcc's code does, also with AVX2
# and when few registers force 256-bit spills.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

kernels=$ASSAY_ROOT/corpus/workloads/kernels.c
mapfile -t names < <(sed -n 's/^    KERNEL(\([a-z]*\),.*/\1/p' "$kernels")
((${#names[@]} == 12)) || fail "the kernels were not found"

# digests OBJECT
digests() {
    cc driver.o "$1" -o program
    for name in "${names[@]}"; do
        ./program "$name" 1
    done
}

cc -DDRIVER -c "$kernels" -o driver.o
cc -c "$kernels" -o reference.o
digests reference.o >expected

assay opt -O0 "$kernels" -o sse.ll
assay opt -O0 -march=x86-64-v3 "$kernels" -o avx.ll
assay compile -S sse.ll >sse.s
assay compile -S avx.ll >avx.s
for pattern in pmaddwd psadbw; do
    grep -qw "$pattern" sse.s || fail "no $pattern"
done
! grep -q ymm sse.s || fail "AVX was not asked for"
for pattern in 'vpmaddwd ymm' 'vpsadbw ymm' 'vaddps ymm' 'vpsrlvd ymm' 'vpmovsxwd ymm' vzeroupper; do
    tr -s ' \t' ' ' <avx.s | grep "$pattern" >/dev/null || fail "no $pattern"
done

# Only the longest vectors are narrowed in 256-bit registers.
assay opt --vector-width 32 avx.ll -o long.ll

echo 'double fused(double x, double y, double z) { return x * y + z; }' >fused.c
assay compile -S -march=x86-64-v3 -ffp-contract=on fused.c | grep -w vfmadd231sd >/dev/null || fail "no FMA"
assay compile -S -march=x86-64-v3 -ffp-contract=off fused.c | exits 1 grep vfmadd

inputs=(sse.ll)
! grep -qw avx2 /proc/cpuinfo || inputs+=(avx.ll long.ll)
for input in "${inputs[@]}"; do
    for stress in 0 1 2 3; do
        assay compile --verify --stress $stress "$input" -o ours.o
        digests ours.o | diff expected - || fail "$input with --stress $stress"
    done
done
