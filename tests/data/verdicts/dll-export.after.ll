; Right: never proved: other modules lose the symbol.

@g = global i32 0
define void @f() {
ret void
}
