; failure:  crash on x86_64: Aborted: LLVM ERROR: unsupported library call operation in pass X86 DAG->DAG Instruction Selection
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    crash in x86_64-selectiondag: Aborted: LLVM ERROR: unsupported library call operation in pass X DAG->DAG Instruction Selection, llvm.fshl, trunc
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"x86_64","level":0,"backend_level":0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i8 @f(i244 %a0, i244 %a1) {
b0:
  %v0 = call i244 @llvm.fshl.i244(i244 %a0, i244 0, i244 %a1)
  %v1 = trunc i244 %v0 to i8
  ret i8 %v1
}

declare i244 @llvm.fshl.i244(i244, i244, i244)
