; Right: never proved: the linker chooses otherwise.

$a = comdat nodeduplicate
@g = linkonce_odr global i32 0, comdat($a)
@a = linkonce_odr global i32 0, comdat
define ptr @f() {
ret ptr @g
}
