; failure:  new-undefined from the optimizer: undefined behaviour at line 9 in @f: an argument is not dereferenceable for 29 bytes
; blame:    passes instcombine, dse
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(instcombine,dse)))'\'''
; input:    @f
; expected: returns void
; actual:   undefined behaviour at line 9 in @f: an argument is not dereferenceable for 29 bytes
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

@g = global [8 x i32] zeroinitializer, align 8

define void @f() {
b1:
  call void @llvm.memset.p0i8.i64(i8* bitcast ([8 x i32]* @g to i8*), i8 0, i64 29, i1 false)
  %v7.0 = bitcast i8* bitcast ([8 x i32]* @g to i8*) to i64*
  store i64 0, i64* %v7.0, align 8
  ret void
}

declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)
