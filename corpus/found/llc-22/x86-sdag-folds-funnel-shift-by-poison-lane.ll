; failure:  wrong-value on native: the result is <i8 -1, i8 -1> instead of <i8 1, i8 poison>
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: llvm.fshr
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns <i8 1, i8 poison>
; actual:   returns <i8 -1, i8 -1>
; code:     f:
;               pcmpeqd xmm0, xmm0
;               ret
;           
;           f.entry:
;               push rbx
;               sub rsp, 0x10
;               mov rbx, rdi
;               call f
;               movaps xmmword ptr [rsp], xmm0
;               movzx eax, byte ptr [rsp]
;               mov qword ptr [rbx], rax
;               movzx eax, byte ptr [rsp + 1]
;               mov qword ptr [rbx + 0x80], rax
;               add rsp, 0x10
;               pop rbx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <2 x i8> @f() {
b0:
  %v0 = call <2 x i8> @llvm.fshr.v2i8(<2 x i8> zeroinitializer, <2 x i8> splat (i8 1), <2 x i8> <i8 0, i8 poison>)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.fshr.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
