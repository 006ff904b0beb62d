; failure:  wrong-value from the optimizer: the result is <i20 257, i20 257> instead of <i20 65793, i20 4112>
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''cgscc(devirt<4>(function<eager-inv;no-rerun>(instcombine<max-iterations=1;no-verify-fixpoint>)))'\'''
; input:    @f
; expected: returns <i20 65793, i20 4112>
; actual:   returns <i20 257, i20 257>
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define <2 x i20> @f() {
b0:
  %v0 = bitcast <5 x i8> splat (i8 1) to <2 x i20>
  ret <2 x i20> %v0
}
