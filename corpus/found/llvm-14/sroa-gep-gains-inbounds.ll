; failure:  new-undefined from the optimizer: undefined behaviour at line 7 in @f: read through a poison pointer
; blame:    pass sroa
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(sroa)'\'''
; input:    @f
;           %a0 = ptr object1-1824
;           object1 = 1 bytes: 00
; expected: returns void
; actual:   undefined behaviour at line 7 in @f: read through a poison pointer
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:fffffffffffff8e0#1 object=1,40,0 bytes="}

define void @f(i8* %v1) {
b1:
  %v3.typed = alloca [2 x i8], align 8
  %v3 = bitcast [2 x i8]* %v3.typed to i8*
  %v5.0 = bitcast i8* %v1 to i8*
  %v5.typed = getelementptr i8, i8* %v5.0, i64 1824
  %v5 = bitcast i8* %v5.typed to i8*
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* %v3, i8* %v5, i64 1, i1 false)
  ret void
}

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
