; failure:  new-undefined from the optimizer: undefined behaviour at line 10 in @f: read through a poison pointer
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(instcombine)))'\'''
; input:    @f
; expected: returns i8 0
; actual:   undefined behaviour at line 10 in @f: read through a poison pointer
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define i8 @f() {
b1:
  %v2.typed = alloca <{ [3 x float], i64, i64 }>, align 8
  %v2 = bitcast <{ [3 x float], i64, i64 }>* %v2.typed to i8*
  call void @llvm.memset.p0i8.i8(i8* %v2, i8 0, i8 1, i1 false)
  %v8.0 = bitcast i8* %v2 to i64*
  %v8.typed = getelementptr i64, i64* %v8.0, i8 -2
  %v8 = bitcast i64* %v8.typed to i8*
  %v10.0 = bitcast i8* %v8 to i64*
  %v10.typed = getelementptr i64, i64* %v10.0, i8 2
  %v10 = bitcast i64* %v10.typed to i8*
  %v11.0 = bitcast i8* %v10 to i8*
  %v11 = load i8, i8* %v11.0, align 8
  ret i8 %v11
}

declare void @llvm.memset.p0i8.i8(i8*, i8, i8, i1)
