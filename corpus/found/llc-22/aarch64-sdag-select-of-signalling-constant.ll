; failure:  wrong-value on aarch64: the result is float 0x7FF83E0020000000 instead of float -1.000000e+00
; blame:    the outside back end for aarch64, SelectionDAG, pass aarch64-isel; FastISel is right, GlobalISel is right
; cause:    wrong-code in aarch64-aarch64-isel: fcmp, select
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns float -1.000000e+00
; actual:   returns float 0x7FF83E0020000000
; code:     f:
;               movz w8, #0xf001
;               fmov s0, #-1.00000000
;               movk w8, #0x7f81, lsl #16
;               fmov s1, w8
;               fminnm s0, s1, s0
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define float @f() {
b0:
  %v0 = fcmp ole float 0x7FF03E0020000000, -1.000000e+00
  %v1 = select i1 %v0, float 0x7FF03E0020000000, float -1.000000e+00
  ret float %v1
}
