; failure:  new-poison from the optimizer: the result is i8 poison instead of i8 0
; blame:    pass tailcallelim
; cause:    wrong-code in tailcallelim: no-wrap on arithmetic
; command:  assay diff FILE --optimizer 'opt-22 -passes=tailcallelim -S'
; input:    @f
;           %a0 = i32 -1
; expected: returns i8 0
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i32:ffffffff"}

define i8 @f(i32 %a0) {
b0:
  %v0 = and i32 %a0, 3
  %v1 = icmp eq i32 %v0, 0
  br i1 %v1, label %b2, label %b1

b1:
  %v2 = add i32 %v0, -1
  %v3 = call i8 @f(i32 %v2)
  %v4 = mul nuw i8 %v3, -1
  br label %b2

b2:
  %v5 = phi i8 [ 0, %b0 ], [ %v4, %b1 ]
  ret i8 %v5
}
