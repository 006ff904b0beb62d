; failure:  wrong-value on aarch64: the result is i32 -2147483648 instead of i32 0
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel: and, lshr
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = i32 1
; expected: returns i32 0
; actual:   returns i32 -2147483648
; code:     f:
;               lsl w0, w0, #0x1f
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i32:1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i32 @f(i32 %a0) {
b0:
  %v0 = and i32 %a0, 1
  %v1 = lshr i32 %v0, 1
  ret i32 %v1
}
