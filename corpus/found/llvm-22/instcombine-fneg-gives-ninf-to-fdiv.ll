; failure:  new-poison from the optimizer: the result is float poison instead of float -0.000000e+00
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''function<eager-inv>(instcombine<max-iterations=1;no-verify-fixpoint>)'\'''
; input:    @f
;           %a0 = float 0.000000e+00
; expected: returns float -0.000000e+00
; actual:   returns float poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:0"}

define float @f(float %a0) {
b0:
  %v0 = fdiv float %a0, 0x7FF0000000000000
  %v1 = fneg ninf float %v0
  ret float %v1
}
