#!/usr/bin/env bash
# What a counterexample shows, and what is shown where none replays.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >pair.ll <<'IR'
@unused = global [64 x i8] zeroinitializer

define i32 @src(ptr noundef dereferenceable(64) %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i32, ptr %q, !noundef !{}
  %half = sdiv i32 %x, 2
  %r = add i32 %half, 1
  ret i32 %r
}

define i32 @tgt(ptr noundef dereferenceable(64) %p) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i32, ptr %q, !noundef !{}
  %half = ashr i32 %x, 1
  %r = add i32 %half, 1
  ret i32 %r
}
IR
exits 1 assay validate pair.ll >out
grep -E '^  > %half = sdiv i32 %x, 2 +; i32 ' out
grep -E '^  > %half = ashr i32 %x, 1 +; i32 ' out
(($(grep -c '^  > ' out) == 2 && $(grep -c '^    %r = add' out) == 2)) || fail "$(<out)"
grep -E '^  object1\+8 holds( [0-9a-f]{2}){4}$' out
(($(grep -c holds out) == 1)) || fail "$(<out)"

# Only the iterations near the difference are shown.
cat >loop.ll <<'IR'
define i32 @src() {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %h = phi i32 [0, %entry], [%next, %loop]
  %next = add i32 %h, %i
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, 1000
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
IR
sed 's/@src/@tgt/; s/%next = add i32 %h, %i/%low = and i32 %i, 255\n%next = add i32 %h, %low/' loop.ll >target.ll
cat target.ll >>loop.ll
exits 1 assay validate loop.ll >out
grep -E '^  > %next = add i32 %h, %i +; i32 32896$' out
(($(wc -l <out) < 70)) || fail "$(<out)"

corpus=$ASSAY_ROOT/corpus/miscompiles
exits 1 assay validate "$corpus/memory-far-offset-sign.wrong.ll" >out
grep -E 'object1 has [0-9]{10,} bytes' out

exits 3 assay validate "$ASSAY_ROOT/tests/data/verdicts/address-reuse.right.ll" >out
grep 'the solver proposed' out
grep 'in the interpreter: .* depends on where objects lie' out
