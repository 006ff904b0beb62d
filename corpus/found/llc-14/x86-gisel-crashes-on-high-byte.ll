; failure:  crash on x86_64: Aborted: LLVM ERROR: Cannot encode high byte register in REX-prefixed instruction in pass X86 Assembly Printer
; blame:    the outside back end for x86_64, GlobalISel; SelectionDAG is right, FastISel is right
; cause:    crash in x86_64-globalisel: Aborted: LLVM ERROR: Cannot encode high byte register in REX-prefixed instruction in pass X Assembly Printer, add, br, icmp, phi, urem
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -global-isel -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"x86_64","level":0,"backend_level":0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i8 %a0, i8 %a1, i8 %a2) {
b0:
  %v0 = urem i8 0, 0
  br label %b1

b1:
  %v1 = phi i8 [ %a2, %b0 ], [ 0, %b1 ]
  %v2 = icmp uge i8 0, %v0
  br i1 %v2, label %b2, label %b1

b2:
  %v3 = add i8 %v1, %a2
  ret i8 %v3
}
