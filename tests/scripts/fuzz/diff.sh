#!/usr/bin/env bash
# assay diff gives each verdict with its exit code, for our compiler and for outside ones.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >good.ll <<'IR'
declare i32 @unknown(i32)
define i32 @widen(i8 %x) {
  %y = sext i8 %x to i32
  %z = call i32 @unknown(i32 %y)
  ret i32 %z
}
define { i100, <3 x i8> } @any_signature([2 x i100] %a, <3 x i8> %v, ptr byval(i64) align 8 %p) {
  %x = extractvalue [2 x i100] %a, 1
  %n = load i64, ptr %p
  %m = zext i64 %n to i100
  %y = mul i100 %x, %m
  %r = insertvalue { i100, <3 x i8> } poison, i100 %y, 0
  %s = insertvalue { i100, <3 x i8> } %r, <3 x i8> %v, 1
  ret { i100, <3 x i8> } %s
}
IR
cat >undefined.ll <<'IR'
define i32 @always_undefined() {
  unreachable
}
IR
cat >partly.ll <<'IR'
define i32 @scalable(<vscale x 1 x i32> %v) {
  %x = extractelement <vscale x 1 x i32> %v, i32 0
  ret i32 %x
}
define i32 @plain() {
  ret i32 1
}
IR
echo 'declare void @f()' >empty.ll

exits 0 assay diff good.ll --json >out
[[ $(grep -c '"agree"' out) == 2 ]] || fail "not two agreements: $(<out)"
! grep -E '"(native|interp|x86_64|aarch64)": 0' out || fail "an engine compared nothing"
exits 3 assay diff undefined.ll
exits 3 assay diff empty.ll
exits 2 assay diff partly.ll >out
grep -q 'plain: agree' out || fail "an unsupported function hides the others"
exits 2 assay diff undefined.ll partly.ll

wrong="sed 's/= sext /= zext /'"
exits 0 assay diff good.ll --optimizer cat
exits 1 assay diff good.ll partly.ll --optimizer "$wrong" >out
grep -q 'widen: mismatch' out || fail "the wrong extension is missed"
exits 2 assay diff good.ll --optimizer false
exits 2 assay diff good.ll --optimizer "opt-22 -passes=gvn"
# shellcheck disable=SC2016 # The optimizer's own shell expands these.
exits 1 assay diff good.ll --optimizer 'x=$(cat); case $x in *sext*) kill -SEGV $$;; esac; echo "$x"' >out
grep -q crash out || fail "the crash is not named"
for version in 14 22; do
    exits 0 assay diff good.ll --optimizer "opt-$version -S -passes=instcombine"
done

# A callee that our back ends refuse gets no stand-in.
cat >refused-callee.ll <<'IR'
declare void @outside()
define internal void @callee() noinline {
  musttail call void @outside()
  ret void
}
define void @f() {
  call void @callee()
  ret void
}
IR
exits 2 assay diff refused-callee.ll >out
