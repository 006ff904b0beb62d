; Right: never proved: operator delete frees.

declare void @_ZdlPv(ptr)
define i32 @f(ptr noundef %p) {
%v = load i32, ptr %p
call void @_ZdlPv(ptr %p)
ret i32 %v
}
