; failure:  crash on x86_64: Segmentation fault in pass X86 DAG->DAG Instruction Selection
; blame:    the outside back end for x86_64, SelectionDAG; FastISel is right, GlobalISel is right
; cause:    crash in x86_64-selectiondag: Segmentation fault in pass X DAG->DAG Instruction Selection, load, store, xor
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"x86_64","level":0,"backend_level":0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(i8 %a0, ptr %p) {
b0:
  %v0 = load i8, ptr %p, align 8, !nontemporal !0
  %v1 = xor i8 %v0, %a0
  store i8 %v1, ptr %p, align 8
  ret void
}

!0 = !{i32 1}
