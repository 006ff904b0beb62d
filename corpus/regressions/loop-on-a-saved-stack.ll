; failure:  wrong-end on x86_64 at -O0: does not finish
; blame:    back end: selection or encoding, on x86_64
; cause:    wrong-code in x86_64: br, icmp, llvm.stacksave, load, store
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1
;           object1 = 8 bytes: 00 00 00 00 00 00 00 00
; expected: returns i1 false
; actual:   stops at a limit: does not finish
; assay-replay: {"version":1,"kind":"wrong-end","engine":"x86_64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=8,40,0 bytes="}

define i1 @f(ptr %a0) {
b0:
  br label %b1

b1:
  %v0 = call ptr @llvm.stacksave.p0()
  store ptr %v0, ptr %a0, align 1
  %v1 = load i8, ptr %a0, align 1
  %v2 = icmp ugt i8 %v1, 0
  br i1 %v2, label %b1, label %b2

b2:
  ret i1 false
}

declare ptr @llvm.stacksave.p0()
