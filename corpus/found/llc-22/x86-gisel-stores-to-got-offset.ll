; failure:  new-undefined on native: crashes: bad access at 0xffb in @f+0x8
; blame:    the outside back end for x86_64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    wrong-code in x86_64-globalisel: store
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -global-isel -filetype=obj'
; input:    @f
; expected: returns void
; actual:   crashes: bad access at 0xffb in @f+0x8
; code:     f:
;               movss xmm0, dword ptr [rip + .LCPI0_0]
;               movss dword ptr [0 + g@GOTPCREL+4], xmm0
;               ret
; assay-replay: {"version":1,"kind":"new-undefined","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@g = global float 0.000000e+00, align 16

define void @f() {
b0:
  store float 0.000000e+00, ptr @g, align 16
  ret void
}
