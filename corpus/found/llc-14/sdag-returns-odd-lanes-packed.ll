; failure:  wrong-value on aarch64: the result is <i10 1, i10 4, i10 16, i10 64, i10 256, i10 1, i10 4, i10 16, i10 64, i10 256, i10 1, i10 4> instead of <i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1>
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in aarch64-selectiondag
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns <i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1>
; actual:   returns <i10 1, i10 4, i10 16, i10 64, i10 256, i10 1, i10 4, i10 16, i10 64, i10 256, i10 1, i10 4>
; code:     f:
;               movz x11, #0x401
;               movz w10, #0x40
;               movk x11, #0x4010, lsl #16
;               movz w9, #0x4010
;               movk x11, #0x100, lsl #32
;               movk w10, #0x401, lsl #16
;               movk x11, #0x1004, lsl #48
;               strb wzr, [x8, #0xe]
;               strh w9, [x8, #0xc]
;               str w10, [x8, #8]
;               str x11, [x8]
;               ret
;           
;           f.entry:
;               sub sp, sp, #0x20
;               stp x30, x19, [sp, #0x10]
;               mov x8, sp
;               mov x19, x0
;               bl f
;               ldrh w8, [sp]
;               ldurh w9, [sp, #1]
;               ldrh w10, [sp, #2]
;               ldurh w11, [sp, #3]
;               ldrh w12, [sp, #4]
;               ldurh w13, [sp, #5]
;               ldrh w14, [sp, #6]
;               ldurh w15, [sp, #7]
;               ldrh w16, [sp, #8]
;               ldurh w17, [sp, #9]
;               ldrh w18, [sp, #0xa]
;               ldurh w0, [sp, #0xb]
;               str x8, [x19]
;               str x9, [x19, #0x20]
;               str x10, [x19, #0x40]
;               str x11, [x19, #0x60]
;               str x12, [x19, #0x80]
;               str x13, [x19, #0xa0]
;               str x14, [x19, #0xc0]
;               str x15, [x19, #0xe0]
;               str x16, [x19, #0x100]
;               str x17, [x19, #0x120]
;               str x18, [x19, #0x140]
;               str x0, [x19, #0x160]
;               ldp x30, x19, [sp, #0x10]
;               add sp, sp, #0x20
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define <12 x i10> @f() {
b0:
  ret <12 x i10> <i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1, i10 1>
}
