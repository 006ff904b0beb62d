; failure:  wrong-value on native: the result is i1 true instead of i1 false
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-selectiondag: icmp
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i8 0
;           %a1 = i8 0
;           %a2 = i8 0
;           %a3 = i8 0
;           %a4 = i8 0
;           %a5 = i128 156797324626531188736
; expected: returns i1 false
; actual:   returns i1 true
; code:     f:
;               mov rax, qword ptr [rsp + 8]
;               movabs rcx, 0x8000000000000000
;               xor rcx, r9
;               xor rax, 8
;               or rax, rcx
;               setne al
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i128:88000000000000000"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i8 %a0, i8 %a1, i8 %a2, i8 %a3, i8 %a4, i128 %a5) {
b0:
  %v0 = icmp ne i128 %a5, 156797324626531188736
  ret i1 %v0
}
