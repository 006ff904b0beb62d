; failure:  wrong-end from the optimizer: never ends at line 9 in @f: an endless loop, but the source returns void
; blame:    pass fix-irreducible
; cause:    wrong-code in fix-irreducible: wrong-end, +phi
; command:  assay diff FILE --optimizer 'opt-22 -passes=fix-irreducible -S'
; input:    @f
; expected: returns void
; actual:   never ends at line 9 in @f: an endless loop
; assay-replay: {"version":1,"kind":"wrong-end","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define void @f() {
b0:
  br i1 false, label %b2, label %b1

b1:
  %v0 = phi i8 [ 1, %b0 ], [ 0, %b1 ], [ 0, %b2 ]
  %v1 = icmp sgt i8 %v0, 0
  br i1 %v1, label %b1, label %b2

b2:
  br i1 false, label %b1, label %b3

b3:
  ret void
}
