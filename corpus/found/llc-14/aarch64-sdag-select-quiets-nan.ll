; failure:  wrong-value on aarch64: the result is double 0x7FFB2071FA9D2914 instead of double 0x7FF32071FA9D2914
; blame:    the outside back end for aarch64, SelectionDAG, pass AArch64 Instruction Selection; FastISel is right, GlobalISel is right
; cause:    wrong-code in aarch64-selectiondag: fcmp, select
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = double 0x7FF32071FA9D2914
; expected: returns double 0x7FF32071FA9D2914
; actual:   returns double 0x7FFB2071FA9D2914
; code:     f:
;               movi d1, #0000000000000000
;               fmin d0, d0, d1
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=double:7ff32071fa9d2914"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define double @f(double %a0) {
b0:
  %v0 = fcmp ogt double %a0, 0.000000e+00
  %v1 = select i1 %v0, double 0.000000e+00, double %a0
  ret double %v1
}
