; failure:  wrong-value on aarch64: the result is <i1 false, i1 true> instead of <i1 false, i1 false>
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in aarch64-selectiondag: icmp, srem
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = <i8 0, i8 -128>
; expected: returns <i1 false, i1 false>
; actual:   returns <i1 false, i1 true>
; code:     f:
;               adrp x8, .rodata.cst8
;               adrp x9, .rodata.cst8+8
;               ldr d1, [x8, :lo12:.rodata.cst8]
;               adrp x8, .rodata.cst8+16
;               ldr d2, [x9, :lo12:.rodata.cst8+8]
;               adrp x9, .rodata.cst8+24
;               mla v2.2s, v0.2s, v1.2s
;               movi d0, #0x0000ff000000ff
;               ldr d1, [x8, :lo12:.rodata.cst8+16]
;               adrp x8, .rodata.cst8+32
;               ldr d4, [x9, :lo12:.rodata.cst8+24]
;               and v3.8b, v2.8b, v0.8b
;               ushl v1.2s, v2.2s, v1.2s
;               ushl v2.2s, v3.2s, v4.2s
;               orr v1.8b, v2.8b, v1.8b
;               and v0.8b, v1.8b, v0.8b
;               ldr d1, [x8, :lo12:.rodata.cst8+32]
;               cmhi v0.2s, v0.2s, v1.2s
;               ret
;           
;           f.entry:
;               stp x30, x19, [sp, #-0x10]!
;               ld1 {v0.b}[0], [x0]
;               add x8, x0, #0x80
;               mov x19, x0
;               ld1 {v0.b}[4], [x8]
;               bl f
;               mov w8, v0.s[1]
;               fmov w9, s0
;               and x9, x9, #1
;               and x8, x8, #1
;               str x9, [x19, #0x100]
;               str x8, [x19, #0x180]
;               ldp x30, x19, [sp], #0x10
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0,i8:80"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define <2 x i1> @f(<2 x i8> %a0) {
b0:
  %v0 = srem <2 x i8> %a0, <i8 21, i8 8>
  %v1 = icmp ugt <2 x i8> %v0, zeroinitializer
  ret <2 x i1> %v1
}
