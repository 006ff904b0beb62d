; RUN: assay opt -O0 %s -o out.ll && FileCheck %s < out.ll && llvm-as-22 out.ll -o /dev/null

; CHECK: define <2 x i32> @f(<2 x i32> %x, ptr %p)
define <2x i32> @f(<2x i32> %x, ptr %p) {
  ; CHECK: store double {{0x0*10000000000000|2.2250738585072014e-308}}
  store double 0x00010000000000000, ptr %p
  ; CHECK: @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 true)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i32 4, i1 true)
  ; CHECK: @llvm.cttz.v2i32(<2 x i32> %x, i1 false)
  %zeros = call <2 x i32> @llvm.cttz.v2i32(<2 x i32> %x)
  ret <2 x i32> %zeros
  uselistorder ptr %p, { 1, 0 }
}
