; failure:  wrong-value from the optimizer: the result is i8 1 instead of i8 0
; blame:    pass loop-vectorize
; cause:    wrong-code in loop-vectorize: no-wrap on arithmetic
; command:  assay diff FILE --optimizer 'opt-22 -passes=loop-vectorize -S'
; input:    @f
;           %a0 = ptr object1+64
;           object1 = 80 bytes: 05 36 13 ff 80 00 00 f4 07 02 80 09 00 1d 0a e3 00 00 01 ff 00 ff 10 b1 ff 80 54 fc ff 03 3f ff 01 08 80 0b 01 00 02 01 fe 0f 01 08 00 fb ff 08 05 aa 08 00 07 06 08 13 07 ff fb ff c1 01 01 04 ...
; expected: returns i8 0
; actual:   returns i8 1
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:40#1 object=50,40,0 bytes=053613ff800000f407028009001d0ae3000001ff00ff10b1ff8054fcff033fff0108800b01000201fe0f010800fbff0805aa08000706081307fffbffc1010104ff5a03053613ff800000f407028009"}

define i8 @f(ptr %a0) {
b0:
  br label %b1

b1:
  %v0 = phi i8 [ 0, %b0 ], [ %v7, %b1 ]
  %v1 = phi i8 [ 1, %b0 ], [ %v6, %b1 ]
  %v2 = getelementptr i32, ptr %a0, i8 %v0
  %v3 = load i8, ptr %v2, align 4
  %v4 = add nuw i8 %v3, 1
  %v5 = icmp eq i8 0, %v4
  %v6 = select i1 %v5, i8 %v1, i8 0
  %v7 = add i8 %v0, 1
  %v8 = icmp eq i8 %v0, 1
  br i1 %v8, label %b2, label %b1

b2:
  ret i8 %v6
}
