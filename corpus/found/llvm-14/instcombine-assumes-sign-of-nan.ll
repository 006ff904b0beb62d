; failure:  wrong-value from the optimizer: the result is double 0xFFF8000000000000 instead of double 0x7FF8000000000000
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(instcombine)'\'''
; input:    @f
;           %a0 = i8 0
; expected: returns double 0x7FF8000000000000
; actual:   returns double 0xFFF8000000000000
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0"}

define double @f(i8 %a0) {
b0:
  %v0 = uitofp i8 %a0 to double
  %v1 = fdiv double 0.000000e+00, %v0
  %v2 = call double @llvm.copysign.f64(double %v1, double 0.000000e+00)
  ret double %v2
}

declare double @llvm.copysign.f64(double, double)
