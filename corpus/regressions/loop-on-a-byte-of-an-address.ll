; failure:  wrong-end on x86_64 at -O0: does not finish
; blame:    back end: legalizer or shared selection, on x86_64 and aarch64
; cause:    wrong-code in backend: br, icmp, load, store
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1+64
;           object1 = 276 bytes: 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 ...
; expected: returns i1 false
; actual:   stops at a limit: does not finish
; assay-replay: {"version":1,"kind":"wrong-end","engine":"x86_64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:40#1 object=114,40,0 bytes="}

define i1 @f(ptr %a0) {
b0:
  store ptr %a0, ptr %a0, align 1
  %v0 = load i8, ptr %a0, align 1
  %v1 = icmp eq i8 %v0, 0
  br label %b1

b1:
  br i1 %v1, label %b1, label %b2

b2:
  ret i1 %v1
}
