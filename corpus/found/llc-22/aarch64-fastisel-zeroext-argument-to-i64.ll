; failure:  wrong-value on aarch64: the result is i64 -2401053092612145152 instead of i64 0
; blame:    the outside back end for aarch64, FastISel; SelectionDAG is right, GlobalISel is right
; cause:    wrong-code in aarch64-fastisel: zext
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -fast-isel -filetype=obj'
; input:    @f
;           %a0 = i8 0
; expected: returns i64 0
; actual:   returns i64 -2401053092612145152
; code:     f:
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i64 @f(i8 zeroext %a0) {
b0:
  %v0 = zext i8 %a0 to i64
  ret i64 %v0
}
