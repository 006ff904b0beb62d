; failure:  crash on x86_64: Trace/breakpoint trap in pass X86 DAG->DAG Instruction Selection
; blame:    the outside back end for x86_64, SelectionDAG; FastISel fails too, GlobalISel cannot compile it
; cause:    crash in x86_64-selectiondag: Trace/breakpoint trap in pass X DAG->DAG Instruction Selection, bitcast, llvm.canonicalize
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"x86_64","level":0,"backend_level":0}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @f() {
b0:
  %v0 = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> zeroinitializer)
  %v1 = bitcast <2 x float> %v0 to <2 x i32>
  %v2 = bitcast <2 x i32> %v1 to i64
  ret i64 %v2
}

declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>)
