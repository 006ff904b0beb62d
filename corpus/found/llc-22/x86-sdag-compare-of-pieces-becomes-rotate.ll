; failure:  wrong-value on native: the result is i1 true instead of i1 false
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel is right
; cause:    wrong-code in x86_64-selectiondag: and, icmp, lshr
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i5 -13
; expected: returns i1 false
; actual:   returns i1 true
; code:     f:
;               mov eax, edi
;               and al, 0x1f
;               shl dil, 4
;               mov ecx, eax
;               shr cl, 1
;               or cl, dil
;               and cl, 0x1f
;               cmp al, cl
;               setne al
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i5:13"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f(i5 %a0) {
b0:
  %v0 = and i5 %a0, 1
  %v1 = lshr i5 %a0, 4
  %v2 = icmp ne i5 %v0, %v1
  ret i1 %v2
}
