; failure:  new-poison from the optimizer: the result is i8 poison instead of i8 0
; blame:    pass gvn
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(gvn<>)))'\'''
; input:    @f
;           %a0 = <i8 0, i8 poison>
;           %a1 = ptr object1
;           object1 = 2 bytes: 00 00
; expected: returns i8 0
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:0,i8:poison arg=ptr:0#1 object=2,8,0 bytes="}

define i8 @f(<2 x i8> %v1, i8* %v2) {
b1:
  %v3.0 = bitcast i8* %v2 to <2 x i8>*
  store <2 x i8> %v1, <2 x i8>* %v3.0, align 8
  %v4.0 = bitcast i8* %v2 to i8*
  %v4 = load i8, i8* %v4.0, align 2
  ret i8 %v4
}
