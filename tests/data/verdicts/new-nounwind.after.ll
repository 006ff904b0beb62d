; Right: never proved: operator new may throw.

declare ptr @_Znwm(i64) nounwind
define ptr @f() {
%p = call ptr @_Znwm(i64 4)
ret ptr %p
}
