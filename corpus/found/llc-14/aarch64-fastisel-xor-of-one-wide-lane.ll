; failure:  wrong-value on aarch64: the result is i128 19807040647012828473169281025 instead of i128 1
; blame:    the outside back end for aarch64, FastISel; SelectionDAG is right, GlobalISel is right
; cause:    wrong-code in aarch64-fastisel: xor
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -fast-isel -filetype=obj'
; input:    @f
;           %a0 = i128 0
; expected: returns i128 1
; actual:   returns i128 19807040647012828473169281025
; code:     f:
;               mrs x8, nzcv
;               eor x1, x8, #1
;               fmov d0, x1
;               ins v0.d[1], x1
;               fmov x0, d0
;               ret
;           
;           f.entry:
;               stp x30, x19, [sp, #-0x10]!
;               mov x19, x0
;               ldp x0, x1, [x0]
;               bl f
;               stp x0, x1, [x19, #0x80]
;               ldp x30, x19, [sp], #0x10
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i128:0"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define <1 x i128> @f(<1 x i128> %a0) {
b0:
  %v0 = xor <1 x i128> <i128 1>, %a0
  ret <1 x i128> %v0
}
