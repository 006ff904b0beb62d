; Right: never proved: a refused function calls what is now noreturn.

declare i32 @h()
define i32 @f(<vscale x 1 x i32> %s) {
%v = call i32 @h()
ret i32 %v
}
