; failure:  wrong-value on native: the result is i1 false instead of i1 true
; blame:    the outside back end for x86_64, SelectionDAG, pass consthoist; FastISel fails too, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-consthoist: and, icmp, lshr
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
; expected: returns i1 true
; actual:   returns i1 false
; code:     f:
;               xor eax, eax
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i1 @f() {
b0:
  %v0 = and i90 247588007857076054979824844, 77371252455336267181195263
  %v1 = lshr i90 247588007857076054979824844, 4
  %v2 = icmp eq i90 %v0, %v1
  ret i1 %v2
}
