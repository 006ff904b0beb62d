; failure:  crash from the optimizer: Segmentation fault in pass vector-combine
; blame:    passes instcombine, vector-combine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''cgscc(devirt<4>(function<eager-inv;no-rerun>(instcombine<max-iterations=1;no-verify-fixpoint>,vector-combine)))'\'''
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

target triple = "x86_64-unknown-linux-gnu"

define i2 @f(<2 x float> %a0) {
b0:
  %v0 = shufflevector <2 x float> %a0, <2 x float> zeroinitializer, <2 x i32> zeroinitializer
  %v1 = call { <2 x float>, <2 x float> } @llvm.modf.v2f32(<2 x float> %v0)
  %v2 = extractvalue { <2 x float>, <2 x float> } %v1, 0
  %v3 = extractelement <2 x float> %v2, i32 0
  %v4 = bitcast float %v3 to i32
  %v5 = trunc i32 %v4 to i8
  %v6 = trunc i8 %v5 to i2
  ret i2 %v6
}

declare { <2 x float>, <2 x float> } @llvm.modf.v2f32(<2 x float>)
