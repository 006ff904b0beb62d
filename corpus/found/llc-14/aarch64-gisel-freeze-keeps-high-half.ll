; failure:  wrong-value on aarch64: the result is i64 -1 instead of i64 4294967295
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel: freeze, trunc, zext
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = i64 -1
; expected: returns i64 4294967295
; actual:   returns i64 -1
; code:     f:
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i64:ffffffffffffffff"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i64 @f(i64 %a0) {
b0:
  %v0 = trunc i64 %a0 to i32
  %v1 = freeze i32 %v0
  %v2 = zext i32 %v1 to i64
  ret i64 %v2
}
