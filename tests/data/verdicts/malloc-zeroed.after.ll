; Right: never proved: malloc does not zero.

declare ptr @malloc(i64) allockind("alloc,zeroed")
define ptr @f() {
%p = call ptr @malloc(i64 4)
ret ptr %p
}
