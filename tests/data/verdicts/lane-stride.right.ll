; Right: never refuted. LangRef, Vector Type: lanes are not padded to their type's alignment.

target datalayout = "e-i16:32"

define ptr @src(ptr %p) {
  %q = getelementptr <2 x i16>, ptr %p, i64 0, i64 1
  ret ptr %q
}
define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 2
  ret ptr %q
}
