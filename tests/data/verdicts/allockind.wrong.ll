; Right: never proved. LangRef, allockind: malloc does not zero.

declare ptr @malloc(i64)
define ptr @src() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @malloc(i64 4) allockind("alloc,zeroed")
  ret ptr %p
}
