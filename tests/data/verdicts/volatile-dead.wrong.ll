; Right: never proved. LangRef, a dead local holds poison.

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
define i32 @src() {
  %a = alloca i32
  store volatile i32 1, ptr %a
  %v = load volatile i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  store volatile i32 1, ptr %a
  %v = load volatile i32, ptr %a
  ret i32 %v
}
