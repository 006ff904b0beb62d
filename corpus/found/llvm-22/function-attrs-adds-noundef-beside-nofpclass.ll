; failure:  new-undefined from the optimizer: undefined behaviour at line 8 in @f: the result is noundef but breaks its other attributes
; blame:    pass function-attrs
; cause:    wrong-code in function-attrs: nofpclass on function, noundef on function
; command:  assay diff FILE --optimizer 'opt-22 -passes=function-attrs -S'
; input:    @f
; expected: returns float 0.000000e+00
; actual:   undefined behaviour at line 8 in @f: the result is noundef but breaks its other attributes
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define nofpclass(ninf nnorm) float @f() {
b0:
  %v0 = freeze float poison
  ret float %v0
}
