; failure:  wrong-value from the optimizer: the result is i1 true instead of i1 false
; blame:    pass float2int
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(float2int)'\'''
; input:    @f
; expected: returns i1 false
; actual:   returns i1 true
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define i1 @f() {
b0:
  %v0 = fadd double 0.000000e+00, 0.000000e+00
  %v1 = fsub double %v0, 0xC330000000000000
  %v2 = fcmp ult double %v1, %v0
  ret i1 %v2
}
