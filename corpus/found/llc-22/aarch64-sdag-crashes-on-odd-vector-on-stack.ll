; failure:  crash on aarch64: Segmentation fault
; blame:    the outside back end for aarch64, SelectionDAG; FastISel fails too, GlobalISel is right
; cause:    crash in aarch64-selectiondag: Segmentation fault, bitcast, insertvalue, llvm.vector.reduce.add, sext
; command:  assay diff FILE --backend 'llc-22 -mtriple=aarch64-linux-gnu -filetype=obj'
; assay-replay: {"version":1,"kind":"crash","engine":"aarch64","level":0,"backend_level":0}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define { i64, i32, <4 x float> } @f(float %a0, float %a1, float %a2, float %a3, float %a4, <3 x float> %a5, float %a6, float %a7, <3 x float> %a8) {
b0:
  %v0 = bitcast <3 x float> %a8 to <3 x i32>
  %v1 = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %v0)
  %v2 = sext i32 %v1 to i64
  %v3 = insertvalue { i64, i32, <4 x float> } zeroinitializer, i64 %v2, 0
  ret { i64, i32, <4 x float> } %v3
}

declare i32 @llvm.vector.reduce.add.v3i32(<3 x i32>)
