; failure:  new-undefined from the optimizer at -O1: undefined behaviour at line 16 in @f: a volatile or atomic write to what `initializes` lists
; blame:    pass loads
; cause:    wrong-code in loads: initializes on function
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1
;           object1 = 1 bytes: 00
; expected: returns i8 0
; actual:   undefined behaviour at line 16 in @f: a volatile or atomic write to what `initializes` lists
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=1,40,0 bytes="}

define i8 @f(ptr initializes((0, 8)) %a0) {
b0:
  %v0 = load i8, ptr %a0, align 8
  store i8 %v0, ptr %a0, align 8
  store atomic i8 0, ptr %a0 monotonic, align 1
  ret i8 0
}
