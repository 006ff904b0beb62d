; failure:  wrong-value from the optimizer: the result is float -0.000000e+00 instead of float 0.000000e+00
; blame:    pass loop-vectorize
; cause:    wrong-code in loop-vectorize: fast-math on llvm.vector.reduce.fadd
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-vectorize -force-vector-width=4 -S'
; input:    @f
; expected: returns float 0.000000e+00
; actual:   returns float -0.000000e+00
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define float @f() {
b0:
  br label %b1

b1:
  %v0 = phi i1 [ false, %b0 ], [ %v5, %b1 ]
  %v1 = phi float [ 0.000000e+00, %b0 ], [ %v4, %b1 ]
  %v2 = fcmp nsz ogt float 0.000000e+00, 0.000000e+00
  %v3 = fadd fast float 0.000000e+00, %v1
  %v4 = select i1 %v2, float %v3, float %v1
  %v5 = add i1 %v0, true
  br i1 %v0, label %b2, label %b1

b2:
  ret float %v4
}
