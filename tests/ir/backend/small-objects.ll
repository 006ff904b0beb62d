; RUN: assay compile %s --verify -S --target x86_64 | FileCheck %s --implicit-check-not=sp
; RUN: assay compile %s --verify -S --target aarch64 | FileCheck %s --implicit-check-not=sp
; RUN: assay diff %s

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: tagged_union:
define i32 @tagged_union(ptr %from, ptr %to, i1 %replace, double %number) {
entry:
  %value = alloca [16 x i8], align 8
  %tag = getelementptr i8, ptr %value, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %value, ptr %from, i64 16, i1 false)
  br i1 %replace, label %set, label %join
set:
  store double %number, ptr %value
  store i8 3, ptr %tag
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %value, i64 16, i1 false)
  %low = load i32, ptr %value
  ret i32 %low
}

; CHECK-LABEL: odd_ranges:
define i16 @odd_ranges(ptr %from, ptr %to, i1 %fill, i8 %byte) {
entry:
  %bytes = alloca [19 x i8]
  %third = getelementptr i8, ptr %bytes, i64 3
  %ninth = getelementptr i8, ptr %bytes, i64 9
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %from, i64 19, i1 false)
  br i1 %fill, label %set, label %join
set:
  call void @llvm.memset.p0.i64(ptr %third, i8 %byte, i64 7, i1 false)
  br label %join
join:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %third, i64 15, i1 false)
  %field = load i16, ptr %ninth, align 1
  ret i16 %field
}
