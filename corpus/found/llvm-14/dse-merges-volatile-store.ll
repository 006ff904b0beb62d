; failure:  wrong-effects from the optimizer: nothing more instead of a volatile store with <ptr object1, i32 0>
; blame:    pass dse
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(dse)))'\'''
; input:    @f
;           %a0 = ptr object1
;           object1 = 8 bytes: 00 00 00 00 00 00 00 00
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"wrong-effects","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=8,40,0 bytes="}

define void @f(i8* %v1) {
b1:
  %v3.0 = bitcast i8* %v1 to i64*
  store i64 0, i64* %v3.0, align 8
  %v5.0 = bitcast i8* %v1 to i32*
  store volatile i32 0, i32* %v5.0, align 4
  ret void
}
