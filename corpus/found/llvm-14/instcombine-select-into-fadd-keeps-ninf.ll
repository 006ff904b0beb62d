; failure:  new-poison from the optimizer: the result is double poison instead of double 0xFFF0000000000000
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(instcombine)'\'''
; input:    @f
;           %a0 = double 0xFFF0000000000000
;           %a1 = i1 true
; expected: returns double 0xFFF0000000000000
; actual:   returns double poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=double:fff0000000000000 arg=i1:1"}

define double @f(double %a0, i1 %a1) {
b0:
  %v0 = fadd ninf double %a0, %a0
  %v1 = select i1 %a1, double %a0, double %v0
  ret double %v1
}
