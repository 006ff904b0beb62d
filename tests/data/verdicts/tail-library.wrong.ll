; Right: never proved. LangRef, call: a tail callee does not access allocas.

declare ptr @memcpy(ptr,ptr,i64)
define i32 @src(ptr noundef %p) {
  %a = alloca i32
  call ptr @memcpy(ptr %a, ptr %p, i64 4)
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt(ptr noundef %p) {
  %a = alloca i32
  tail call ptr @memcpy(ptr %a, ptr %p, i64 4)
  %v = load i32, ptr %a
  ret i32 %v
}
