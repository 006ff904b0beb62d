; failure:  wrong-value from the optimizer: the result is i64 0 instead of i64 2
; blame:    pass ipsccp
; command:  assay diff FILE --optimizer 'opt-22 -S -passes=ipsccp'
; input:    @f
;           %0 = i32 3
; expected: returns i64 2
; actual:   returns i64 0
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i32:3"}

define internal i64 @callee(i32 %a0, i32 %a1, i32 %a2) {
b0:
  %v0 = zext i32 %a1 to i64
  %v1 = icmp ne i32 %a0, 0
  br i1 %v1, label %b1, label %b2

b1:
  %v2 = sub i32 %a0, 1
  %v3 = call i64 @callee(i32 %v2, i32 %a2, i32 %a0)
  ret i64 %v3

b2:
  ret i64 %v0
}

define i64 @f(i32 %0) {
  %v0 = call i64 @callee(i32 %0, i32 0, i32 0)
  ret i64 %v0
}
