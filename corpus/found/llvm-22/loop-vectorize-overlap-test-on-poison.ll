; failure:  new-undefined from the optimizer: undefined behaviour at line 16 in @f: branch on poison, which arose from the argument at line 6 in @f
; blame:    pass loop-vectorize
; cause:    wrong-code in loop-vectorize: new-poison, arithmetic, br, fcmp, icmp, load, phi, store
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-vectorize -S'
; input:    @f
;           %a0 = ptr poison
;           %a1 = ptr object1
;           object1 = 8 bytes: 01 00 00 00 00 00 50 c1
; expected: returns i1 false
; actual:   undefined behaviour at line 16 in @f: branch on poison, which arose from the argument at line 6 in @f
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:poison arg=ptr:0#1 object=8,40,0 bytes=01000000000050c1"}

target triple = "aarch64-linux-gnu"

define i1 @f(ptr %a0, ptr %a1) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 1, %b0 ], [ %v1, %b3 ]
  %v1 = add i8 %v0, 1
  %v2 = load double, ptr %a1, align 8
  %v3 = fcmp une double %v2, 0.000000e+00
  br i1 %v3, label %b3, label %b2

b2:
  store double 0.000000e+00, ptr %a0, align 8
  br label %b3

b3:
  %v4 = icmp sgt i8 %v0, 0
  br i1 %v4, label %b1, label %b4

b4:
  ret i1 %v4
}
