; failure:  wrong-value on aarch64: the result is i42 4 instead of i42 1
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in aarch64-selectiondag: extractelement
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i8 1
; expected: returns i42 1
; actual:   returns i42 4
; code:     f:
;               sub sp, sp, #0x20
;               and x8, x0, #3
;               movz x9, #0x1
;               movk x9, #0x400, lsl #32
;               movz w10, #0x10, lsl #16
;               add x11, sp, #8
;               strb wzr, [sp, #0x1c]
;               bfi x8, x8, #2, #2
;               str wzr, [sp, #0x18]
;               add x8, x11, x8
;               stp x9, x10, [sp, #8]
;               ldrh w9, [x8, #4]
;               ldr w0, [x8]
;               bfi x0, x9, #0x20, #0x20
;               add sp, sp, #0x20
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i42 @f(i8 %a0) {
b0:
  %v0 = extractelement <3 x i42> <i42 1, i42 1, i42 1>, i8 %a0
  ret i42 %v0
}
