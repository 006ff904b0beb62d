; failure:  crash from the optimizer: Aborted: LLVM ERROR: Broken module found, compilation aborted! in pass verify
; blame:    pass instcombine
; cause:    crash in instcombine: Aborted: LLVM ERROR: Broken module found, compilation aborted! in pass verify, bitcast, extractvalue, llvm.frexp, llvm.vector.reduce.add, shufflevector, trunc
; command:  assay diff FILE --optimizer 'opt-22 -S -passes=instcombine'
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

define i8 @f(<2 x float> %a0) {
b0:
  %v0 = shufflevector <2 x float> %a0, <2 x float> zeroinitializer, <2 x i32> zeroinitializer
  %v1 = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %v0)
  %v2 = extractvalue { <2 x float>, <2 x i32> } %v1, 0
  %v3 = bitcast <2 x float> %v2 to <2 x i32>
  %v4 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v3)
  %v5 = trunc i32 %v4 to i8
  ret i8 %v5
}

declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>)
declare i32 @llvm.vector.reduce.add.v2i32(<2 x i32>)
