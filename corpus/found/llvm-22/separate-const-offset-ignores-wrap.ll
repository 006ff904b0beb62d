; failure:  wrong-value from the optimizer: the result is ptr object1+16 instead of ptr object1
; blame:    pass separate-const-offset-from-gep
; cause:    wrong-code in separate-const-offset-from-gep: wrong-value, -arithmetic, -cast
; command:  assay diff FILE --optimizer 'opt-22 -passes=separate-const-offset-from-gep -S'
; input:    @f
;           %a0 = ptr object1+8
;           object1 = 16 bytes: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00
; expected: returns ptr object1
; actual:   returns ptr object1+16
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:8#1 object=10,40,0 bytes="}

target triple = "x86_64-unknown-linux-gnu"

define ptr @f(ptr %a0) {
b0:
  %v0 = add i3 3, 1
  %v1 = sext i3 %v0 to i8
  %v2 = getelementptr inbounds i16, ptr %a0, i8 %v1
  ret ptr %v2
}
