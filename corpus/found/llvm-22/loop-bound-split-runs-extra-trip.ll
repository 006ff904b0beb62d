; failure:  wrong-end from the optimizer: exits with 0, but the source returns i16 1
; blame:    pass loop-bound-split
; cause:    wrong-code in loop-bound-split: wrong-end, arithmetic, br, call, icmp, phi
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-bound-split -S'
; input:    @f
; expected: returns i16 1
; actual:   exits with 0
; assay-replay: {"version":1,"kind":"wrong-end","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 leave=2"}

define i16 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i16 [ 0, %b0 ], [ %v3, %b4 ]
  %v1 = icmp ult i16 %v0, 1
  br i1 %v1, label %b2, label %b3

b2:
  br label %b4

b3:
  br label %b4

b4:
  %v2 = call i16 @foo()
  %v3 = add i16 %v0, 1
  %v4 = icmp eq i16 %v0, 1
  br i1 %v4, label %b1, label %b5

b5:
  ret i16 1
}

declare i16 @foo()
