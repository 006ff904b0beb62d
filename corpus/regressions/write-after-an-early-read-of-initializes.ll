; failure:  wrong-value from the optimizer at -O1: the result is i8 0 instead of i8 53
; blame:    pass sroa
; cause:    wrong-code in sroa: wrong-value, -copy
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1
;           %a1 = ptr object1
;           %a2 = ptr object1
;           object1 = 4 bytes: 35 b5 ea 11
; expected: returns i8 53
; actual:   returns i8 0
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 arg=ptr:0#1 arg=ptr:0#1 object=4,8,0 bytes=35b5ea11"}

define i8 @f(ptr %a0, ptr initializes((0, 1)) %a1, ptr %a2) {
b0:
  %v0 = alloca { i8, i32 }, align 8
  call void @llvm.memcpy.p0.p0.i8(ptr %v0, ptr %a1, i8 1, i1 false)
  store i32 0, ptr %a2, align 4
  %v1 = load i8, ptr %a0, align 1
  ret i8 %v1
}

declare void @llvm.memcpy.p0.p0.i8(ptr, ptr, i8, i1)
