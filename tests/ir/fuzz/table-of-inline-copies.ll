; RUN: not assay diff %s | FileCheck %s
; CHECK: the other definition of an available_externally symbol

@g = constant [2 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @g2 to i64), i64 ptrtoint (ptr @g to i64)) to i32), i32 trunc (i64 sub (i64 ptrtoint (ptr @g3 to i64), i64 ptrtoint (ptr @g to i64)) to i32)]
@g2 = available_externally constant i8 7
@g3 = constant i8 0

define i8 @f() {
b0:
  %v0 = call ptr @llvm.load.relative.i8(ptr @g, i8 0)
  %v1 = load i8, ptr %v0, align 1
  ret i8 %v1
}

declare ptr @llvm.load.relative.i8(ptr, i8)
