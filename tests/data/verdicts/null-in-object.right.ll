; Right: never refuted. LLVM takes a pointer that equals null for null itself, which reaches no object.

declare void @free(ptr)
define void @src(ptr %p) {
  %field = getelementptr i8, ptr %p, i64 12
  store i32 0, ptr %field
  call void @free(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @free(ptr %p)
  ret void
}
