; failure:  wrong-value from the optimizer: memory at object1+3 holds 00 00 00 00 00 00 00 00 instead of 80 00 00 00 00 00 00 00
; blame:    pass loop-vectorize
; cause:    wrong-code in loop-vectorize: wrong-value, -phi
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-vectorize -force-vector-width=2 -S'
; input:    @f
;           %a0 = ptr object1
;           object1 = 32 bytes: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=20,40,0 bytes="}

define void @f(ptr %a0) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v4, %b1 ]
  %v1 = phi float [ -0.000000e+00, %b0 ], [ %v3, %b1 ]
  %v2 = getelementptr float, ptr %a0, i8 %v0
  store float %v1, ptr %v2, align 4
  %v3 = fadd float %v1, 0.000000e+00
  %v4 = add i8 %v0, 1
  %v5 = icmp eq i8 %v4, 5
  br i1 %v5, label %b2, label %b1

b2:
  ret void
}
