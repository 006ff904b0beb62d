; failure:  wrong-value on aarch64: the result is i32 1 instead of i32 -1
; blame:    the outside back end for aarch64, FastISel; SelectionDAG is right, GlobalISel is right
; cause:    wrong-code in aarch64-fastisel: sdiv
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -fast-isel -filetype=obj'
; input:    @f
; expected: returns i32 -1
; actual:   returns i32 1
; code:     f:
;               movz w0, #0x1
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i32 @f() {
b0:
  %v0 = sdiv exact i32 1, -1
  ret i32 %v0
}
