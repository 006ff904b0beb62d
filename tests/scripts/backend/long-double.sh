#!/usr/bin/env bash
# long double computes as with gcc, and passes between our code and gcc's in both directions. The
# interpreter agrees.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
program=$ASSAY_ROOT/tests/data/backend/long_double.c

for target in x86_64 aarch64; do
    gcc=$target-linux-gnu-gcc
    for half in CALLER CALLEE; do
        "$gcc" -w -ffp-contract=off "-D$half" -c "$program" -o "gcc-$half.o"
        clang-22 --target="$target-linux-gnu" -w -ffp-contract=off -fno-math-errno "-D$half" -S \
            -emit-llvm "$program" -o "$half.ll"
    done
    "$gcc" gcc-CALLER.o gcc-CALLEE.o -lm -o program
    run_on "$target" ./program >expected
    llvm-link-22 -S CALLER.ll CALLEE.ll -o whole.ll
    assay run whole.ll --engine interp | diff expected - || fail "$target, interpreted"
    for level in -O0 -O2; do
        for halves in "CALLER CALLEE" "CALLEE CALLER"; do
            read -r ours theirs <<<"$halves"
            assay compile "$ours.ll" "$level" --verify -o ours.o
            "$gcc" ours.o "gcc-$theirs.o" -lm -o program
            run_on "$target" ./program | diff expected - || fail "$target $level, as the $ours"
        done
    done
done

cat >unnormal.ll <<'IR'
@unnormal = global i80 u0x3FFF4000000000000000, align 16
define i32 @main() {
  %x = load volatile x86_fp80, ptr @unnormal
  %is_number = fcmp ord x86_fp80 %x, %x
  %status = zext i1 %is_number to i32
  ret i32 %status
}
IR
assay compile unnormal.ll --target x86_64 -O0 -o unnormal.o
x86_64-linux-gnu-gcc unnormal.o -o program
run_on x86_64 ./program || fail "an unnormal compares as a number"

echo 'define half @f(half %x) { ret half %x }' >half.ll
exits 2 assay compile half.ll -o half.o 2>errors
grep -q 'unsupported: values of type half' errors
