; failure:  new-poison from the optimizer: the result is i8 poison instead of i8 -128
; blame:    pass gvn
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(gvn<>)))'\'''
; input:    @f
;           %a0 = i8 127
; expected: returns i8 -128
; actual:   returns i8 poison
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:7f"}

define i8 @f(i8 %a0) {
b0:
  %v0 = add nsw i8 %a0, 1
  %v1 = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %a0, i8 1)
  %v2 = extractvalue { i8, i1 } %v1, 0
  %v3 = select i1 false, i8 %v0, i8 %v2
  ret i8 %v3
}

declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
