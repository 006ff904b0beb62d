; failure:  wrong-value from the optimizer: the result is float 0xFFF0000000000000 instead of float 0x7FF0000000000000
; blame:    pass slp-vectorizer
; cause:    wrong-code in slp-vectorizer: fast-math on float arithmetic
; command:  assay diff FILE --optimizer 'opt-22 -passes=slp-vectorizer -S'
; input:    @f
;           %a0 = float 0.000000e+00
; expected: returns float 0x7FF0000000000000
; actual:   returns float 0xFFF0000000000000
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=float:0"}

define float @f(float %a0) {
b0:
  %v0 = fadd nsz float 0.000000e+00, 1.000000e+00
  %v1 = fdiv float 0.000000e+00, %v0
  %v2 = fdiv float 1.000000e+00, %a0
  %v3 = fadd float %v1, %v2
  ret float %v3
}
