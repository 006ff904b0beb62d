; failure:  wrong-value from the optimizer at -O1: the result is i8 -1 instead of i8 1
; blame:    pass licm
; cause:    wrong-code in licm: wrong-value, +load, +phi
; command:  assay diff FILE
; input:    @f
;           %a0 = i1 false
;           %a1 = i1 false
; expected: returns i8 1
; actual:   returns i8 -1
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1 arg=i1:0 arg=i1:0"}

define i8 @f(i1 %a0, i1 %a1) {
b0:
  %v0 = alloca float, i8 1, align 8
  store float 0.000000e+00, ptr %v0, align 8
  br label %b1

b1:
  br i1 %a1, label %b2, label %b3

b2:
  store i1 false, ptr %v0, align 4
  br label %b3

b3:
  br i1 %a0, label %b1, label %b4

b4:
  %v1 = load i8, ptr %v0, align 8
  %v2 = add i8 %v1, 1
  ret i8 %v2
}
