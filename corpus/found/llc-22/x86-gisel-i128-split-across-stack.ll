; failure:  wrong-value on native: the result is i128 16045690983878484471 instead of i128 0
; blame:    the outside back end for x86_64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in x86_64-globalisel
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = i8 0
;           %a1 = i8 0
;           %a2 = i8 0
;           %a3 = i8 0
;           %a4 = i8 0
;           %a5 = i128 0
; expected: returns i128 0
; actual:   returns i128 16045690983878484471
; code:     f:
;               mov rax, r9
;               mov rdx, qword ptr [rsp + 8]
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i8:0 arg=i128:0"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i128 @f(i8 %a0, i8 %a1, i8 %a2, i8 %a3, i8 %a4, i128 %a5) {
b0:
  ret i128 %a5
}
