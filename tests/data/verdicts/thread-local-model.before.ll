; Right: never proved: the variable may be in another library.

@g = external thread_local global i32
define i32 @f() {
%v = load i32, ptr @g
ret i32 %v
}
