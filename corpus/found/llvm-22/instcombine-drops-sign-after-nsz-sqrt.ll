; failure:  wrong-value from the optimizer: the result is double -0.000000e+00 instead of double 0.000000e+00
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''function<eager-inv>(instcombine<max-iterations=1;no-verify-fixpoint>)'\'''
; input:    @f
;           %a0 = double -0.000000e+00
; expected: returns double 0.000000e+00
; actual:   returns double -0.000000e+00
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=double:8000000000000000"}

define double @f(double %a0) {
b0:
  %v0 = call nnan nsz double @llvm.sqrt.f64(double %a0)
  %v1 = call double @llvm.copysign.f64(double %v0, double 0.000000e+00)
  ret double %v1
}

declare double @llvm.sqrt.f64(double)
declare double @llvm.copysign.f64(double, double)
