; failure:  new-poison from the optimizer: the result is i8 poison instead of i8 0
; blame:    pass indvars
; cause:    wrong-code in indvars: new-poison, -icmp, -phi
; command:  assay diff FILE --optimizer 'opt-22 -passes=indvars -S'
; input:    @f
;           %0 = i8 0
; expected: returns i8 0
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0"}

define i8 @f(i8 %0) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ %0, %b0 ], [ %v8, %b4 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v4, %b4 ]
  %v2 = icmp slt i8 %v0, 0
  br i1 %v2, label %b2, label %b5

b2:
  %v3 = phi i8 [ 0, %b1 ], [ %v7, %b3 ]
  %v4 = phi i8 [ %v1, %b1 ], [ %v6, %b3 ]
  %v5 = icmp slt i8 %v3, poison
  br i1 %v5, label %b3, label %b4

b3:
  %v6 = add i8 %v4, 1
  %v7 = add i8 %v3, 1
  br label %b2

b4:
  %v8 = add i8 %v0, 1
  br label %b1

b5:
  ret i8 %v1
}
