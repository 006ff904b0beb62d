; Right: never proved: a call through the table may return.

declare void @h()
@t = constant ptr @h
define void @f() {
ret void
}
