; Right: never proved: a refused function reads a constant that changed.

@c = internal constant i32 2
define i32 @f(<vscale x 1 x i32> %s) {
%v = load i32, ptr @c
ret i32 %v
}
