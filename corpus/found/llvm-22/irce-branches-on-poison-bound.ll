; failure:  new-undefined from the optimizer: undefined behaviour at line 17 in @f: branch on poison, which arose from the load at line 6 in @f
; blame:    pass irce
; cause:    wrong-code in irce: range on load
; command:  assay diff FILE --optimizer 'opt-22 -passes=irce -S'
; input:    @f
;           %a0 = ptr object1
;           %a1 = i32 0
;           object1 = 5 bytes: 00 00 00 00 00
; expected: returns i1 false
; actual:   undefined behaviour at line 17 in @f: branch on poison, which arose from the load at line 6 in @f
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 arg=i32:0 object=5,40,0 bytes="}

define i1 @f(ptr %a0, i32 %a1) {
b0:
  %v0 = load i32, ptr %a0, align 4, !range !0
  br label %b1

b1:
  %v1 = phi i32 [ 0, %b0 ], [ %v3, %b2 ]
  %v2 = icmp slt i32 %v1, %a1
  br i1 %v2, label %b2, label %b4

b2:
  %v3 = add i32 %v1, 1
  %v4 = icmp slt i32 %v3, %v0
  br i1 %v4, label %b1, label %b3

b3:
  ret i1 false

b4:
  ret i1 false
}

!0 = !{i32 1, i32 2147483647}
