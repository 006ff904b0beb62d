; failure:  crash on aarch64: Aborted: LLVM ERROR: unsupported library call operation in pass AArch64 Instruction Selection
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    crash in aarch64-selectiondag: Aborted: LLVM ERROR: unsupported library call operation in pass AArch Instruction Selection, bitcast, trunc, uitofp
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"aarch64","level":0,"backend_level":0}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(i251 %a0) {
b0:
  %v0 = uitofp i251 %a0 to float
  %v1 = bitcast float %v0 to i32
  %v2 = trunc i32 %v1 to i8
  ret i8 %v2
}
