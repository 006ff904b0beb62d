; failure:  new-poison from the optimizer at -O2: the result is i8 poison instead of i8 0
; blame:    pass load-phis
; command:  assay diff FILE
; input:    @f
;           %a0 = i8 0
;           %a1 = i8 0
; expected: returns i8 0
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":2,"backend_level":0,"function":"f","witness":"v1 arg=i8:0 arg=i8:0"}

@g = global [32 x i16] zeroinitializer
@g2 = global i32 0, align 16

define i8 @f(i8 %a0, i8 %a1) {
b0:
  %v0 = getelementptr i32, ptr @g, i8 %a0
  store float 0.000000e+00, ptr %v0, align 4
  switch i8 %a1, label %b1 [
    i8 0, label %b2
    i8 1, label %b3
    i8 2, label %b4
  ]

b1:
  ret i8 0

b2:
  store float 0.000000e+00, ptr @g, align 16
  br label %b3

b3:
  %v1 = load i8, ptr %v0, align 4, !range !0
  store i8 %v1, ptr @g2, align 16
  br label %b4

b4:
  %v2 = load i8, ptr %v0, align 4
  ret i8 %v2
}

!0 = !{i8 1, i8 16}
