; failure:  wrong-value on native: the result is i27 31 instead of i27 0
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: urem
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i27 -1
; expected: returns i27 0
; actual:   returns i27 31
; code:     f:
;               mov eax, edi
;               mov rcx, rax
;               shl rcx, 5
;               add rcx, rax
;               shr rcx, 0x20
;               mov eax, edi
;               sub eax, ecx
;               shr eax, 1
;               add eax, ecx
;               shr eax, 0x1a
;               mov ecx, eax
;               shl ecx, 0x1b
;               sub eax, ecx
;               add eax, edi
;               ret
;           
;           f.entry:
;               push rbx
;               mov rbx, rdi
;               mov edi, dword ptr [rdi]
;               shl edi, 5
;               sar edi, 5
;               call f
;               and eax, 0x7ffffff
;               mov qword ptr [rbx + 0x80], rax
;               pop rbx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i27:7ffffff"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <1 x i27> @f(<1 x i27> %a0) {
b0:
  %v0 = urem <1 x i27> %a0, splat (i27 -1)
  ret <1 x i27> %v0
}
