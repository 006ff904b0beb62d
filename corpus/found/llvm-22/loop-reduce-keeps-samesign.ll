; failure:  new-undefined from the optimizer: undefined behaviour at line 13 in @f: branch on poison, which arose from the icmp at line 12 in @f
; blame:    pass loop-reduce
; cause:    wrong-code in loop-reduce: samesign on icmp
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-reduce -S'
; input:    @f
; expected: returns i1 false
; actual:   undefined behaviour at line 13 in @f: branch on poison, which arose from the icmp at line 12 in @f
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

target triple = "x86_64-unknown-linux-gnu"

define i1 @f() {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ -1, %b0 ], [ %v2, %b3 ]
  %v1 = icmp samesign eq i8 -9, %v0
  br i1 %v1, label %b2, label %b3

b2:
  ret i1 false

b3:
  %v2 = add i8 %v0, -1
  br label %b1
}
