; failure:  wrong-effects from the optimizer: nothing more instead of a volatile store with <ptr @g, i8 0>
; blame:    pass dse
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''cgscc(devirt<4>(function<eager-inv;no-rerun>(dse)))'\'''
; input:    @f
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"wrong-effects","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

@g = global [1 x i64] zeroinitializer

define void @f() {
b0:
  store i32 0, ptr @g, align 8
  store volatile i8 0, ptr @g, align 4
  ret void
}
