; failure:  wrong-value on native: the result is i8 1 instead of i8 0
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel fails too
; cause:    wrong-code in x86_64-selectiondag
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i8 0
;           %a1 = i8 0
;           %a2 = i8 0
;           %a3 = i8 0
;           %a4 = i8 0
;           %a5 = i8 0
;           %a6 = i8 0
;           %a7 = i128 0
;           %a8 = i8 1
;           %a9 = i8 0
; expected: returns i8 0
; actual:   returns i8 1
; code:     f:
;               mov al, byte ptr [rsp + 0x28]
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i128:0 arg=i8:1 arg=i8:0"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i8 %a0, i8 %a1, i8 %a2, i8 %a3, i8 %a4, i8 %a5, i8 %a6, i128 %a7, i8 %a8, i8 %a9) {
b0:
  ret i8 %a9
}
