; failure:  new-poison from the optimizer: the result is <double poison, double 0.000000e+00, double 0.000000e+00, double 0.000000e+00> instead of <double 0xFFF8000000000000, double 0.000000e+00, double 0.000000e+00, double 0.000000e+00>
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(instcombine)'\'''
; input:    @f
;           %a0 = <double 0xFFF8000000000000, double 0.000000e+00, double 0.000000e+00, double 0.000000e+00>
; expected: returns <double 0xFFF8000000000000, double 0.000000e+00, double 0.000000e+00, double 0.000000e+00>
; actual:   returns <double poison, double 0.000000e+00, double 0.000000e+00, double 0.000000e+00>
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=double:fff8000000000000,double:0,double:0,double:0"}

define <4 x double> @f(<4 x double> %a0) {
b0:
  %v0 = fadd nnan <4 x double> %a0, zeroinitializer
  %v1 = shufflevector <4 x double> %a0, <4 x double> %v0, <4 x i32> <i32 0, i32 5, i32 6, i32 7>
  ret <4 x double> %v1
}
