; failure:  wrong-value from the optimizer: memory at object1 holds 1f 00 00 00 instead of 00 00 00 00
; blame:    pass slp-vectorizer
; cause:    wrong-code in slp-vectorizer: wrong-value, -store
; command:  assay diff FILE --optimizer 'opt-22 -passes=slp-vectorizer -S'
; input:    @f
;           %a0 = ptr object1
;           object1 = 4 bytes: 1f 00 00 00
;           unknown call 1 throws
;           unknown call 2 throws
; expected: unwinds: an exception leaves @f
; actual:   unwinds: an exception leaves @f
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 unwind=3,dab0f484bf319d20 arg=ptr:0#1 object=4,40,0 bytes=1f"}

target triple = "x86_64-unknown-linux"

define ptr @f(ptr noalias %a0) {
b0:
  %v0 = getelementptr float, ptr %a0, i64 1
  store float 0.000000e+00, ptr %a0, align 4
  %v1 = call i32 @inspect(ptr null)
  store float 0.000000e+00, ptr %v0, align 4
  ret ptr %v0
}

declare i32 @inspect(ptr)
