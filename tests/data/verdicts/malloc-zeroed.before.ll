; Right: never proved: malloc does not zero.

declare ptr @malloc(i64)
define ptr @f() {
%p = call ptr @malloc(i64 4)
ret ptr %p
}
