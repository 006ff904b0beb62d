; failure:  wrong-value on aarch64: the result is i1 false instead of i1 true
; blame:    the outside back end for aarch64, FastISel; SelectionDAG is right, GlobalISel fails too
; cause:    wrong-code in aarch64-fastisel: icmp, lshr
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -fast-isel -filetype=obj'
; input:    @f
; expected: returns i1 true
; actual:   returns i1 false
; code:     f:
;               movz w8, #0x1
;               sbfx w9, w8, #0, #1
;               cmp w9, w8, lsr #0
;               cset w8, eq
;               sbfx w0, w8, #0, #1
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define signext i1 @f() {
b0:
  %v0 = lshr i1 true, false
  %v1 = icmp eq i1 true, %v0
  ret i1 %v1
}
