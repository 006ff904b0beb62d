; failure:  new-poison from the optimizer: the result is i8 poison instead of i8 0
; blame:    pass gvn
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''cgscc(devirt<4>(function<eager-inv;no-rerun>(gvn<>)))'\'''
; input:    @f
;           %a0 = <i8 0, i8 poison>
;           %a1 = ptr object1
;           object1 = 2 bytes: 00 00
; expected: returns i8 0
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0,i8:poison arg=ptr:0#1 object=2,8,0 bytes="}

define i8 @f(<2 x i8> %a0, ptr %a1) {
b0:
  store <2 x i8> %a0, ptr %a1, align 8
  %v0 = load i8, ptr %a1, align 8
  ret i8 %v0
}
