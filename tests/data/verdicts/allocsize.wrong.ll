; Right: never proved. LangRef, allocsize: calloc gives the product.

declare ptr @calloc(i64,i64)
define ptr @src() {
  %p = call ptr @calloc(i64 1, i64 40)
  ret ptr %p
}
define ptr @tgt() {
  %p = call ptr @calloc(i64 1, i64 40) allocsize(0)
  ret ptr %p
}
