; failure:  new-undefined from the optimizer at -O1: undefined behaviour at line 15 in @f: read through a readnone argument
; blame:    pass library
; cause:    wrong-code in library: readnone on function
; command:  assay diff FILE
; input:    @f
;           %a0 = ptr object1
;           %a1 = ptr object1
;           object1 = 1 bytes: 00
; expected: returns i1 true
; actual:   undefined behaviour at line 15 in @f: read through a readnone argument
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 arg=ptr:0#1 object=1,40,0 bytes="}

define i1 @f(ptr readnone %a0, ptr %a1) {
b0:
  %v0 = call i32 @memcmp(ptr %a0, ptr %a1, i64 1)
  %v1 = icmp eq i32 %v0, 0
  ret i1 %v1
}

declare i32 @memcmp(ptr, ptr, i64)
