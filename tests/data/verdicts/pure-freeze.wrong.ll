; Right: never proved. LangRef, freeze: each execution may differ.

define noundef i32 @f() memory(none) willreturn nounwind {
  %x = freeze i32 poison
  ret i32 %x
}
define i32 @src() {
  %a = call i32 @f()
  %b = call i32 @f()
  %d = sub i32 %a, %a
  ret i32 %d
}
define i32 @tgt() {
  %a = call i32 @f()
  %b = call i32 @f()
  %d = sub i32 %a, %b
  ret i32 %d
}
