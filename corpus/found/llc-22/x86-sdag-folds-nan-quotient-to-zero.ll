; failure:  wrong-value on native: the result is <float 0.000000e+00, float 0.000000e+00> instead of <float 0xFFF8000000000000, float 0xFFF8000000000000>
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: fdiv, fsub, select
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = <float 0.000000e+00, float 0.000000e+00>
;           %a1 = <i1 false, i1 false>
; expected: returns <float 0xFFF8000000000000, float 0xFFF8000000000000>
; actual:   returns <float 0.000000e+00, float 0.000000e+00>
; code:     f:
;               xorps xmm0, xmm0
;               ret
;           
;           f.entry:
;               push rbx
;               mov rbx, rdi
;               movsd xmm0, qword ptr [rdi + 0x180]
;               movsd xmm1, qword ptr [rdi + 0x100]
;               movlhps xmm1, xmm0
;               movss xmm0, dword ptr [rdi]
;               movss xmm2, dword ptr [rdi + 0x80]
;               unpcklps xmm0, xmm2
;               call f
;               movss dword ptr [rbx + 0x200], xmm0
;               shufps xmm0, xmm0, 0x55
;               movss dword ptr [rbx + 0x280], xmm0
;               pop rbx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:0,float:0 arg=i1:0,i1:0"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x float> @f(<2 x float> %a0, <2 x i1> %a1) {
b0:
  %v0 = fsub nnan <2 x float> %a0, %a0
  %v1 = fdiv <2 x float> %v0, zeroinitializer
  %v2 = select <2 x i1> %a1, <2 x float> zeroinitializer, <2 x float> %v1
  ret <2 x float> %v2
}
