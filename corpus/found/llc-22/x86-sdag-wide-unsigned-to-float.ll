; failure:  wrong-value on native: the result is float -3.125000e-02 instead of float 0x7FF0000000000000
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: uitofp
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns float 0x7FF0000000000000
; actual:   returns float -3.125000e-02
; code:     f:
;               xor ecx, ecx
;               mov eax, 0xfa
;               test cl, cl
;               jne .L1
;               mov ecx, 0xfb
;               cmp ecx, 0x1a
;               je .L2
;               cmp ecx, 0x19
;               jne .L3
;               mov rdx, -2
;               jmp .L4
;           .L1:
;               mov ecx, 0xe0000000
;               jmp .L6
;           .L2:
;               mov rdx, -1
;               jmp .L4
;           .L3:
;               mov edx, 0x3ffffff
;           .L4:
;               mov ecx, edx
;               shr ecx, 2
;               and ecx, 1
;               or rcx, rdx
;               add rcx, 1
;               test ecx, 0x4000000
;               jne .L5
;               shr rcx, 2
;               jmp .L6
;           .L5:
;               shr rcx, 3
;               mov eax, 0xfb
;           .L6:
;               shl eax, 0x17
;               and ecx, 0x7fffff
;               lea eax, [rax + rcx + 0x3f800000]
;               movd xmm0, eax
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @f() {
b0:
  %v0 = uitofp i251 -1 to float
  ret float %v0
}
