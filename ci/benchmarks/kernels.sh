#!/usr/bin/env bash
# Twelve vector kernels, compiled for this processor as the JIT compiles them, beside
# clang -O2 -march=x86-64-v3. Neither may contract floats.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

grep -qw avx2 /proc/cpuinfo || fail "this processor has no AVX2"
kernels=$ASSAY_ROOT/corpus/workloads/kernels.c
unoptimized_ir "$kernels" kernels.ll
assay compile --host-features kernels.ll -o ours.o
clang-22 -O2 -march=x86-64-v3 -ffp-contract=off -c "$kernels" -o clang.o
cc -O2 -DDRIVER -c "$kernels" -o driver.o
for build in ours clang; do
    cc driver.o "$build.o" -o "$build"
done

shopt -s inherit_errexit
calls=${CALLS:-500000}
sed -n 's/^    KERNEL(\([a-z]*\),.*/\1/p' "$kernels" | while read -r name; do
    running=$(net_seconds "./clang $name $calls >clang.out" "./clang $name 0 >/dev/null" \
        "./ours $name $calls >ours.out" "./ours $name 0 >/dev/null")
    cmp -s clang.out ours.out || fail "$name: our code is wrong"
    awk -v calls="$calls" '{ print $1, $2 * 1e9 / calls, $3 / $2 }' <<<"$name $running"
done >kernels.times
table kernel 'clang, ns a call:%.0f' 'our time, as a multiple:%.2f' <kernels.times
