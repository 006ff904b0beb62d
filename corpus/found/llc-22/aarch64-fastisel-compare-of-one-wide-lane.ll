; failure:  wrong-value on aarch64: the result is i1 true instead of i1 false
; blame:    the outside back end for aarch64, FastISel; SelectionDAG is right, GlobalISel is right
; cause:    wrong-code in aarch64-fastisel: icmp
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -fast-isel -filetype=obj'
; input:    @f
;           %a0 = i128 21267647932558653984907657038195064724
; expected: returns i1 false
; actual:   returns i1 true
; code:     f:
;               mrs x9, nzcv
;               movz x8, #0x1000, lsl #48
;               adds x9, x9, #0x6c
;               ccmp x9, x8, #0, eq
;               cset w0, ne
;               ret
;           
;           f.entry:
;               stp x30, x19, [sp, #-0x10]!
;               mov x19, x0
;               ldp x0, x1, [x0]
;               bl f
;               and w8, w0, #1
;               str x8, [x19, #0x80]
;               ldp x30, x19, [sp], #0x10
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i128:1000000000000000ffffffffffffff94"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define <1 x i1> @f(<1 x i128> %a0) {
b0:
  %v0 = icmp ne <1 x i128> %a0, splat (i128 21267647932558653984907657038195064724)
  ret <1 x i1> %v0
}
