; failure:  wrong-value on native: the result is <i8 1, i8 -1> instead of <i8 1, i8 0>
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: select
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = <i1 false, i1 true>
; expected: returns <i8 1, i8 0>
; actual:   returns <i8 1, i8 -1>
; code:     f:
;               pand xmm0, xmmword ptr [rip + .LCPI0_0]
;               packuswb xmm0, xmm0
;               packuswb xmm0, xmm0
;               packuswb xmm0, xmm0
;               psllw xmm0, 7
;               pand xmm0, xmmword ptr [rip + .LCPI0_1]
;               pxor xmm1, xmm1
;               pcmpgtb xmm1, xmm0
;               mov eax, 1
;               movd xmm0, eax
;               paddb xmm0, xmm1
;               ret
;           
;           f.entry:
;               push rbx
;               sub rsp, 0x10
;               mov rbx, rdi
;               movsd xmm1, qword ptr [rdi + 0x20]
;               movsd xmm0, qword ptr [rdi]
;               movlhps xmm0, xmm1
;               call f
;               movaps xmmword ptr [rsp], xmm0
;               movzx eax, byte ptr [rsp]
;               mov qword ptr [rbx + 0x40], rax
;               movzx eax, byte ptr [rsp + 1]
;               mov qword ptr [rbx + 0x60], rax
;               add rsp, 0x10
;               pop rbx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i1:0,i1:1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f(<2 x i1> %a0) {
b0:
  %v0 = select <2 x i1> %a0, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 poison>
  ret <2 x i8> %v0
}
