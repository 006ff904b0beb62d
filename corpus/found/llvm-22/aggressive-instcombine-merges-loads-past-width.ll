; failure:  crash from the optimizer: Aborted: LLVM ERROR: Broken module found, compilation aborted! in pass verify
; blame:    pass aggressive-instcombine
; cause:    crash in aggressive-instcombine: Aborted: LLVM ERROR: Broken module found, compilation aborted! in pass verify, getelementptr, load, or, shl, zext
; command:  assay diff FILE --optimizer 'opt-22 -passes=aggressive-instcombine -S'
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

target triple = "x86_64-none-eabi"

define i16 @f(ptr %p) {
b0:
  %v0 = getelementptr i8, ptr %p, i64 1
  %v1 = load i8, ptr %v0, align 1
  %v2 = zext i8 %v1 to i16
  %v3 = getelementptr i8, ptr %p, i64 4
  %v4 = load i8, ptr %v3, align 1
  %v5 = zext i8 %v4 to i16
  %v6 = shl i16 %v5, 24
  %v7 = getelementptr i8, ptr %p, i64 3
  %v8 = load i8, ptr %v7, align 1
  %v9 = zext i8 %v8 to i16
  %v10 = shl i16 %v9, 16
  %v11 = getelementptr i8, ptr %p, i64 2
  %v12 = load i8, ptr %v11, align 1
  %v13 = zext i8 %v12 to i16
  %v14 = shl i16 %v13, 8
  %v15 = or i16 %v14, %v2
  %v16 = or i16 %v15, %v10
  %v17 = or i16 %v16, %v6
  ret i16 %v17
}
