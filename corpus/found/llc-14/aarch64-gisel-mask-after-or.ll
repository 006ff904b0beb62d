; failure:  wrong-value on aarch64: the result is i8 -1 instead of i8 1
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel: and, or
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = i8 -1
; expected: returns i8 1
; actual:   returns i8 -1
; code:     f:
;               movz w8, #0x8
;               orr w8, w8, w0
;               and w0, w0, w8
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:ff"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(i8 %a0) {
b0:
  %v0 = or i8 8, %a0
  %v1 = and i8 1, %v0
  ret i8 %v1
}
