; Right: never proved. LangRef, undef: each use may differ.

define i32 @u() {
  ret i32 undef
}
define i32 @src() {
  %v = call i32 @u()
  %r = mul i32 %v, 2
  ret i32 %r
}
define i32 @tgt() {
  %v = call i32 @u()
  %r = add i32 %v, %v
  ret i32 %r
}
