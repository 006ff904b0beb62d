; Right: never proved. LangRef, alloca: it is released at the return.

define ptr @src() {
  %a = alloca i32
  ret ptr %a
}
define dereferenceable(4) ptr @tgt() {
  %a = alloca i32
  ret ptr %a
}
