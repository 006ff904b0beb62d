; failure:  convention on aarch64: the result is i1 undef instead of i1 true, where undef is a value that is not extended as it must be
; blame:    the outside back end for aarch64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in aarch64-globalisel
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -global-isel -filetype=obj'
; input:    @f
; expected: returns i1 true
; actual:   returns i1 undef
; code:     f:
;               movz w0, #0x1
;               ret
; assay-replay: {"version":1,"kind":"convention","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define signext i1 @f() {
b0:
  ret i1 true
}
