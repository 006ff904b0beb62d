; failure:  new-poison from the optimizer: memory at object2+1 holds poison poison poison poison poison poison poison instead of 00 00 00 00 00 00 00
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''function<eager-inv>(instcombine<max-iterations=1;no-verify-fixpoint>)'\'''
; input:    @f
;           %a0 = i8 poison
;           %a1 = ptr object1
;           %a2 = ptr object2
;           object1 = 8 bytes: 00 00 00 00 00 00 00 00
;           object2 = 8 bytes: 00 00 00 00 00 00 00 00
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i8:poison arg=ptr:0#1 arg=ptr:0#2 object=8,8,0 bytes= object=8,40,0 bytes="}

define void @f(i8 %a0, ptr %a1, ptr %a2) {
b0:
  store i8 %a0, ptr %a1, align 4
  call void @llvm.memmove.p0.p0.i64(ptr %a2, ptr %a1, i64 8, i1 false)
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
