; failure:  new-poison from the optimizer: the result is float poison instead of float 0x7FF0000000000000
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''function<eager-inv>(instcombine<max-iterations=1;no-verify-fixpoint>)'\'''
; input:    @f
;           %a0 = float 0x47EFFFFFE0000000
; expected: returns float 0x7FF0000000000000
; actual:   returns float poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:7f7fffff"}

define float @f(float %a0) {
b0:
  %v0 = fpext float %a0 to double
  %v1 = fadd ninf double 0x47EFFFFFE0000000, %v0
  %v2 = fptrunc double %v1 to float
  ret float %v2
}
