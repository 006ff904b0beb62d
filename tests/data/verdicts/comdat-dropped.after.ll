; Right: never proved: the linker chooses otherwise.

$g = comdat any
@g = global i32 0
define ptr @f() {
ret ptr @g
}
