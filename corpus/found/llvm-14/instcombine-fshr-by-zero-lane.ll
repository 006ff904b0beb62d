; failure:  wrong-value from the optimizer: the result is <i8 1, i8 0> instead of <i8 0, i8 0>
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(instcombine)'\'''
; input:    @f
;           %a0 = <i8 1, i8 0>
; expected: returns <i8 0, i8 0>
; actual:   returns <i8 1, i8 0>
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:1,i8:0"}

define <2 x i8> @f(<2 x i8> %a0) {
b0:
  %v0 = call <2 x i8> @llvm.fshr.v2i8(<2 x i8> %a0, <2 x i8> zeroinitializer, <2 x i8> <i8 0, i8 2>)
  ret <2 x i8> %v0
}

declare <2 x i8> @llvm.fshr.v2i8(<2 x i8>, <2 x i8>, <2 x i8>)
