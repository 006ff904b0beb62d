; failure:  wrong-value on aarch64: the result is i1 false instead of i1 true
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel is right
; cause:    wrong-code in aarch64-selectiondag: fcmp, or
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %0 = double 0.000000e+00
;           %1 = double 0x7FF0000000000001
; expected: returns i1 true
; actual:   returns i1 false
; code:     f:
;               fminnm d0, d1, d0
;               fmov d1, #1.00000000
;               fcmp d0, d1
;               cset w0, mi
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=double:0 arg=double:7ff0000000000001"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i1 @f(double %0, double %1) {
b0:
  %v0 = fcmp olt double %1, 1.000000e+00
  %v1 = fcmp olt double %0, 1.000000e+00
  %v2 = or i1 %v0, %v1
  ret i1 %v2
}
