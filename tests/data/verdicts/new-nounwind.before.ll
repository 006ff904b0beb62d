; Right: never proved: operator new may throw.

declare ptr @_Znwm(i64)
define ptr @f() {
%p = call ptr @_Znwm(i64 4)
ret ptr %p
}
