; failure:  wrong-value on native: the result is i128 18446744073709551616 instead of i128 0
; blame:    the outside back end for x86_64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in x86_64-globalisel: add
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -global-isel -filetype=obj'
; input:    @f
;           %a0 = i128 0
; expected: returns i128 0
; actual:   returns i128 18446744073709551616
; code:     f:
;               mov rax, rdi
;               mov rdx, rsi
;               add rax, 0
;               setb cl
;               cmp cl, 1
;               adc rdx, 0
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i128:0"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i128 @f(i128 %a0) {
b0:
  %v0 = add i128 %a0, 0
  ret i128 %v0
}
