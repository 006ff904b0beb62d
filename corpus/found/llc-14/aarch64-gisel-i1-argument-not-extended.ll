; failure:  convention on aarch64: a call of @unknown2.5788 with <i1 undef, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i64 0, i1 false, i1 false> instead of a call of @unknown2.5788 with <i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i64 0, i1 false, i1 false>, where undef is a value that is not extended as it must be
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel: call
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -O0 -filetype=obj'
; input:    @f
; expected: returns i32 2
; actual:   returns i32 2
; code:     f:
;               sub sp, sp, #0x30
;               str x30, [sp, #0x20]
;               mov x8, sp
;               strb wzr, [x8]
;               str xzr, [x8, #8]
;               strb wzr, [x8, #0x10]
;               strb wzr, [x8, #0x18]
;               movz w8, #0x1
;               and w0, w8, #1
;               mov w8, wzr
;               and w1, w8, #1
;               and w2, w8, #1
;               and w3, w8, #1
;               and w4, w8, #1
;               and w5, w8, #1
;               and w6, w8, #1
;               and w7, w8, #1
;               bl unknown2.5788
;               ldr x30, [sp, #0x20]
;               add sp, sp, #0x30
;               ret
; assay-replay: {"version":1,"kind":"convention","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i32 @f() {
b1:
  %v5 = call i32 @unknown2.5788(i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false, i64 0, i1 false, i1 false)
  ret i32 %v5
}

declare i32 @unknown2.5788(i1 signext, i1, i1, i1, i1, i1, i1, i1, i1, i64, i1, i1)
