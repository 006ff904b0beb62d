; Right: never proved. LangRef, a volatile load reads what was stored.

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = load volatile i32, ptr %a
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 2, ptr %a
  %v = load volatile i32, ptr %a
  ret i32 %v
}
