; Right: never proved: a call through the table may return.

declare void @h() noreturn
@t = constant ptr @h
define void @f() {
ret void
}
