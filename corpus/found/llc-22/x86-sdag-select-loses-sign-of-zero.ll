; failure:  wrong-value on native: the result is float 0.000000e+00 instead of float -0.000000e+00
; blame:    the outside back end for x86_64, SelectionDAG, pass x86-isel; FastISel is right, GlobalISel is right
; cause:    wrong-code in x86_64-x86-isel: fcmp, select
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = float -0.000000e+00
; expected: returns float -0.000000e+00
; actual:   returns float 0.000000e+00
; code:     f:
;               xorps xmm1, xmm1
;               maxss xmm0, xmm1
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:80000000"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f(float %a0) {
b0:
  %v0 = fcmp nnan oge float %a0, 0.000000e+00
  %v1 = select i1 %v0, float %a0, float 0.000000e+00
  ret float %v1
}
