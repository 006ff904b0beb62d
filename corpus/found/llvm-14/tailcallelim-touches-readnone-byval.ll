; failure:  new-undefined from the optimizer: undefined behaviour at line 20 in @f: read through a readnone argument
; blame:    passes function-attrs, tailcallelim
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function-attrs,function<eager-inv>(tailcallelim)))'\'''
; input:    @f
;           %a0 = i32 1
;           %a1 = ptr object1
;           object1 = 16 bytes: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
; expected: returns void
; actual:   undefined behaviour at line 20 in @f: read through a readnone argument
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i32:1 arg=ptr:0#1 object=10,40,0 bytes="}

define void @f(i32 %v1, [2 x i64]* byval([2 x i64]) %v2.typed) {
b1:
  %v2 = bitcast [2 x i64]* %v2.typed to i8*
  %v4 = icmp ne i32 %v1, 0
  br i1 %v4, label %b2, label %b3

b2:
  %v7.2 = bitcast i8* %v2 to [2 x i64]*
  call void @f(i32 0, [2 x i64]* byval([2 x i64]) %v7.2)
  ret void

b3:
  ret void
}
