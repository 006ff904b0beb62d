; failure:  wrong-value on aarch64: the result is i13 1024 instead of i13 1
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel is right
; cause:    wrong-code in aarch64-selectiondag: llvm.fshl
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i13 0
; expected: returns i13 1
; actual:   returns i13 1024
; code:     f:
;               movz w8, #0xec4f
;               movz w9, #0xd
;               movk w8, #0x4ec4, lsl #16
;               umull x8, w0, w8
;               lsr x8, x8, #0x22
;               msub w8, w8, w9, w0
;               movz w9, #0x2000
;               lsl w8, w9, w8
;               lsr w0, w8, #0xd
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i13:0"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i13 @f(i13 %a0) {
b0:
  %v0 = call i13 @llvm.fshl.i13(i13 1, i13 0, i13 %a0)
  ret i13 %v0
}

declare i13 @llvm.fshl.i13(i13, i13, i13)
