; failure:  new-poison from the optimizer: memory at object1 holds poison poison instead of 00 poison
; blame:    pass loop-vectorize
; cause:    wrong-code in loop-vectorize: new-poison, -icmp
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-vectorize -S'
; input:    @f
;           %a0 = ptr object1
;           object1 = 2 bytes: 00 00
; expected: returns i1 false
; actual:   returns i1 false
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=2,40,0 bytes="}

define i1 @f(ptr %a0) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v4, %b1 ]
  %v1 = phi i8 [ 0, %b0 ], [ %v2, %b1 ]
  %v2 = sub i8 %v1, poison
  %v3 = getelementptr i8, ptr %a0, i8 %v0
  store i8 %v1, ptr %v3, align 1
  %v4 = add i8 %v0, 1
  %v5 = icmp ugt i8 %v0, 0
  br i1 %v5, label %b2, label %b1

b2:
  ret i1 false
}
