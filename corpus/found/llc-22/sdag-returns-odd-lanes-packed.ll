; failure:  wrong-value on native: the result is <i20 1, i20 16, i20 256, i20 4096, i20 65536, i20 1> instead of <i20 1, i20 1, i20 1, i20 1, i20 1, i20 1>
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns <i20 1, i20 1, i20 1, i20 1, i20 1, i20 1>
; actual:   returns <i20 1, i20 16, i20 256, i20 4096, i20 65536, i20 1>
; code:     f:
;               mov rax, rdi
;               movabs rcx, 0x1000010000100001
;               mov qword ptr [rdi], rcx
;               mov byte ptr [rdi + 0xe], 0
;               mov word ptr [rdi + 0xc], 0x10
;               mov dword ptr [rdi + 8], 0x10000
;               ret
;           
;           f.entry:
;               push r15
;               push r14
;               push rbx
;               sub rsp, 0x10
;               mov rbx, rdi
;               mov rdi, rsp
;               call f
;               movzx eax, word ptr [rsp]
;               movzx edx, byte ptr [rsp + 2]
;               shl edx, 0x10
;               or rdx, rax
;               movzx esi, word ptr [rsp + 2]
;               movzx edi, byte ptr [rsp + 4]
;               movzx r8d, word ptr [rsp + 4]
;               movzx r9d, byte ptr [rsp + 6]
;               movzx r10d, word ptr [rsp + 6]
;               movzx r11d, byte ptr [rsp + 8]
;               movzx r14d, word ptr [rsp + 8]
;               movzx r15d, byte ptr [rsp + 0xa]
;               movzx eax, word ptr [rsp + 0xa]
;               movzx ecx, byte ptr [rsp + 0xc]
;               mov qword ptr [rbx], rdx
;               shl edi, 0x10
;               or rdi, rsi
;               mov qword ptr [rbx + 0x80], rdi
;               shl r9d, 0x10
;               or r9, r8
;               mov qword ptr [rbx + 0x100], r9
;               shl r11d, 0x10
;               or r11, r10
;               mov qword ptr [rbx + 0x180], r11
;               shl r15d, 0x10
;               or r15, r14
;               mov qword ptr [rbx + 0x200], r15
;               shl ecx, 0x10
;               or rcx, rax
;               mov qword ptr [rbx + 0x280], rcx
;               add rsp, 0x10
;               pop rbx
;               pop r14
;               pop r15
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define <6 x i20> @f() {
b0:
  ret <6 x i20> splat (i20 1)
}
