; Right: never refuted. LangRef, dead_on_unwind: what the result holds after unwinding is poison.

declare void @llvm.memcpy.p0.p0.i64(ptr,ptr,i64,i1)
declare void @w(ptr sret(i32))
define void @src(ptr noalias sret(i32) dead_on_unwind writable %p) {
  %a = alloca i32
  call void @w(ptr sret(i32) captures(none) %a)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %a, i64 4, i1 false)
  ret void
}
define void @tgt(ptr noalias sret(i32) dead_on_unwind writable %p) {
  call void @w(ptr sret(i32) captures(none) %p)
  ret void
}
