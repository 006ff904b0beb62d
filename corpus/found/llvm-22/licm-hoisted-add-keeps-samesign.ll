; failure:  new-undefined from the optimizer: undefined behaviour at line 14 in @f: branch on poison
; blame:    passes instcombine, licm
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''cgscc(devirt<4>(function<eager-inv;no-rerun>(instcombine<max-iterations=1;no-verify-fixpoint>,loop-mssa(licm<no-allowspeculation>))))'\'''
; input:    @f
;           %a0 = i8 0
; expected: returns i8 -16
; actual:   undefined behaviour at line 14 in @f: branch on poison
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0"}

define i8 @f(i8 %a0) {
b0:
  %v0 = and i8 %a0, 1
  %v1 = add i8 -128, %v0
  br label %b1

b1:
  %v2 = phi i8 [ -16, %b0 ], [ -126, %b1 ]
  %v3 = add i8 %v2, 2
  %v4 = icmp slt i8 %v3, %v1
  br i1 %v4, label %b1, label %b2

b2:
  ret i8 %v2
}
