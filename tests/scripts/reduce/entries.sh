#!/usr/bin/env bash
# Which function is reduced, and what the reducer may delete or must keep.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >in.ll <<'IR'
define i16 @widen(i8 %x) {
  %y = sext i8 %x to i16
  ret i16 %y
}
define internal i8 @shift(i8 %x) {
  %y = lshr i8 %x, 1
  ret i8 %y
}
define i8 @tagged(ptr %p) {
  %v = load i8, ptr %p, !tbaa !0, !nontemporal !3
  ret i8 %v
}
define void @scalable(<vscale x 2 x i32> %x) {
  call void @scalable(<vscale x 2 x i32> %x)
  ret void
}
define i32 @main() {
  call void @scalable(<vscale x 2 x i32> zeroinitializer)
  ret i32 0
}
!0 = !{!1, !1, i64 0}
!1 = !{!"char", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 1}
IR
reduce() { assay reduce in.ll --quiet -o out.ll "$@"; }
both="sed 's/= sext /= zext /; s/= lshr /= ashr /'"

reduce --optimizer "$both"
grep -q '= sext' out.ll
reduce --optimizer "$both" --entry shift
grep -q '= lshr' out.ll
reduce --optimizer "sed 's/= lshr /= ashr /'"
grep -q '= lshr' out.ll
exits 2 reduce --optimizer "$both" --entry absent
exits 2 reduce --optimizer "$both" --entry main

reduce --test 'grep -q lshr'
exits 1 grep vscale out.ll

reduce --optimizer "sed '/load.*tbaa/q7'"
grep -q '!tbaa' out.ll
exits 1 grep nontemporal out.ll
