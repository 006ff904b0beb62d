; failure:  new-poison from the optimizer at -O1: memory at @g holds poison poison poison poison poison poison poison poison instead of 00 00 00 00 00 00 00 00
; blame:    pass inline
; cause:    wrong-code in inline: initializes on function
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1
;           object1 = 16 bytes: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
; expected: returns void
; actual:   returns void
; assay-replay: {"version":1,"kind":"new-poison","engine":"interp","level":1,"backend_level":0,"host_features":true,"function":"f","witness":"v1 arg=ptr:0#1 object=10,40,0 bytes="}

@g = global i64 0

define void @callee(ptr byval([5 x i16]) align 8 %a0) {
b0:
  %v0 = load i64, ptr %a0, align 8
  store i64 %v0, ptr @g, align 8
  ret void
}

define void @f(ptr initializes((0, 2)) %a0) {
b0:
  call void @callee(ptr %a0)
  ret void
}
