; failure:  new-undefined from the optimizer: undefined behaviour at line 24 in @f: read through a poison pointer
; blame:    passes loop-vectorize, instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(loop-vectorize<no-interleave-forced-only;no-vectorize-forced-only;>,instcombine)'\'''
; input:    @f
;           %0 = ptr object1
;           object1 = 5 bytes: 00 00 00 00 00
; expected: returns i8 0
; actual:   undefined behaviour at line 24 in @f: read through a poison pointer
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:0#1 object=5,40,0 bytes="}

define i8 @f(i8* %v1) {
b1:
  br label %b2

b2:
  %v3 = phi i8 [ 0, %b1 ], [ %v11, %b2 ]
  %v7 = sub i8 4, %v3
  %v8.0 = bitcast i8* %v1 to i8*
  %v8.typed = getelementptr inbounds i8, i8* %v8.0, i8 %v7
  %v8 = bitcast i8* %v8.typed to i8*
  %v9.0 = bitcast i8* %v8 to i8*
  %v9 = load i8, i8* %v9.0, align 1
  %v11 = add i8 %v3, 1
  %v12 = icmp ult i8 %v11, 4
  br i1 %v12, label %b2, label %b3

b3:
  ret i8 %v9
}
