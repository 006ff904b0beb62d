; failure:  new-poison from the optimizer at -O2: memory at @g holds undef undef 00 00 00 00 00 00 instead of 00 00 00 00 00 00 00 00
; blame:    pass arguments
; cause:    wrong-code in arguments: initializes on function
; command:  assay diff FILE
; input:    @f
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":2,"backend_level":0,"function":"f","witness":"v1"}

@g = global [2 x i64] zeroinitializer

define internal void @callee(ptr initializes((0, 2)) %a0) #0 {
b0:
  store i32 0, ptr %a0, align 4
  ret void
}

define void @f() {
b0:
  call void @callee(ptr @g)
  ret void
}

attributes #0 = { noinline }
