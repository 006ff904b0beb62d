; failure:  crash on x86_64: Aborted: LLVM ERROR: Do not know how to scalarize the result of this operator! in pass X86 DAG->DAG Instruction Selection
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel is right
; cause:    crash in x86_64-selectiondag: Aborted: LLVM ERROR: Do not know how to scalarize the result of this operator! in pass X DAG->DAG Instruction Selection, add, bitcast, trunc
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"x86_64","level":0,"backend_level":0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(<1 x i128> %a0) {
b0:
  %v0 = add <1 x i128> %a0, %a0
  %v1 = bitcast <1 x i128> %v0 to i128
  %v2 = trunc i128 %v1 to i8
  ret i8 %v2
}
