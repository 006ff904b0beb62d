; failure:  wrong-value on aarch64: the result is float 0x7FF901E380000000 instead of float 0x7FF101E380000000
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel: fcmp, select
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = float 0x7FF101E380000000
; expected: returns float 0x7FF101E380000000
; actual:   returns float 0x7FF901E380000000
; code:     f:
;               movi d1, #0000000000000000
;               fmin s0, s0, s1
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:7f880f1c"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define float @f(float %a0) {
b0:
  %v0 = fcmp ule float %a0, 0.000000e+00
  %v1 = select i1 %v0, float %a0, float 0.000000e+00
  ret float %v1
}
