; Right: never proved: the linker chooses otherwise.

$g = comdat any
@g = global i32 0, comdat
define ptr @f() {
ret ptr @g
}
