; failure:  new-undefined from the optimizer at -O2: undefined behaviour at line 16 in @f: an argument is not dereferenceable for 8 bytes
; blame:    pass sink
; command:  assay diff FILE
; input:    @f
;           %a0 = i1 false
; expected: returns i64 -1150563881721715411
; actual:   undefined behaviour at line 16 in @f: an argument is not dereferenceable for 8 bytes
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":2,"backend_level":0,"function":"f","witness":"v1 arg=i1:0"}

declare i64 @helper0(ptr) #0

define i64 @f(i1 %a0) {
b0:
  %v0 = call ptr @llvm.stacksave.p0()
  %v1 = alloca i8, i64 16, align 16
  %v2 = call i64 @helper0(ptr noundef noalias captures(none) readonly align 1 dereferenceable(8) %v1)
  call void @llvm.stackrestore.p0(ptr %v0)
  br label %b1

b1:
  br i1 %a0, label %b1, label %b2

b2:
  ret i64 %v2
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)

attributes #0 = { willreturn nounwind memory(none) }
