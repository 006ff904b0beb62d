; Right: never refuted. LangRef, memory: calls that access nothing may be merged.

declare noundef i32 @f(i32)
define i32 @src(i32 noundef %x) {
  %a = call i32 @f(i32 %x) memory(none)
  %b = call i32 @f(i32 %x) memory(none)
  %r = sub i32 %a, %b
  ret i32 %r
}
define i32 @tgt(i32 noundef %x) {
  %a = call i32 @f(i32 %x) memory(none)
  %b = call i32 @f(i32 %x) memory(none)
  ret i32 0
}
