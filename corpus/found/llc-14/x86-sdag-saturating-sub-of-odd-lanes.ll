; failure:  wrong-value on native: the result is <i2 1, i2 0> instead of <i2 0, i2 0>
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: llvm.usub.sat, select
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = <i2 0, i2 0>
;           %a1 = <i1 true, i1 false>
; expected: returns <i2 0, i2 0>
; actual:   returns <i2 1, i2 0>
; code:     f:
;               movaps xmm0, xmm1
;               andps xmm0, xmmword ptr [rip + .LCPI0_0]
;               ret
;           
;           f.entry:
;               push rbx
;               mov rbx, rdi
;               movq xmm1, qword ptr [rdi + 0x80]
;               movq xmm0, qword ptr [rdi]
;               punpcklqdq xmm0, xmm1
;               movsd xmm2, qword ptr [rdi + 0x180]
;               movsd xmm1, qword ptr [rdi + 0x100]
;               movlhps xmm1, xmm2
;               call f
;               movq rax, xmm0
;               and eax, 3
;               mov qword ptr [rbx + 0x200], rax
;               pshufd xmm0, xmm0, 0xee
;               movq rax, xmm0
;               and eax, 3
;               mov qword ptr [rbx + 0x280], rax
;               pop rbx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i2:0,i2:0 arg=i1:1,i1:0"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i2> @f(<2 x i2> %a0, <2 x i1> %a1) {
b0:
  %v0 = call <2 x i2> @llvm.usub.sat.v2i2(<2 x i2> %a0, <2 x i2> %a0)
  %v1 = select <2 x i1> %a1, <2 x i2> %v0, <2 x i2> zeroinitializer
  ret <2 x i2> %v1
}

declare <2 x i2> @llvm.usub.sat.v2i2(<2 x i2>, <2 x i2>)
