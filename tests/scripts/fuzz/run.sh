#!/usr/bin/env bash
# assay run gives the same output and exit code on every engine, and reports what goes wrong.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >program.ll <<'IR'
@format = private constant [12 x i8] c"%d %s %.1f\0A\00"
@order = global [3 x i32] [i32 3, i32 1, i32 2]
declare i32 @printf(ptr, ...)
declare void @qsort(ptr, i64, i64, ptr)
declare void @exit(i32)
declare void @abort()
declare void @nowhere()

define internal i32 @compare(ptr %a, ptr %b) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %d = sub i32 %x, %y
  ret i32 %d
}
define i32 @main(i32 %argc, ptr %argv) {
  call void @qsort(ptr @order, i64 3, i64 4, ptr @compare)
  %least = load i32, ptr @order
  %slot = getelementptr ptr, ptr %argv, i64 1
  %word = load ptr, ptr %slot
  call i32 (ptr, ...) @printf(ptr @format, i32 %least, ptr %word, double 2.5)
  ret i32 %argc
}
define i8 @add(i8 %x, double %y) {
  %z = fptosi double %y to i8
  %sum = add i8 %x, %z
  ret i8 %sum
}
define void @leaves() {
  call void @exit(i32 9)
  unreachable
}
define void @aborts() {
  call void @abort()
  unreachable
}
define void @lost() {
  call void @nowhere()
  ret void
}
define i32 @wild(i64 %address) {
  %p = inttoptr i64 %address to ptr
  %x = load i32, ptr %p
  ret i32 %x
}
IR

for engine in native interp x86_64 aarch64; do
    run=(assay run program.ll --engine "$engine")
    exits 3 "${run[@]}" -- "two words" more >out
    [[ $(<out) == "1 two words 2.5" ]] || fail "$engine printed $(<out)"
    exits 5 "${run[@]}" --entry add -- -2 7.5
    exits 9 "${run[@]}" --entry leaves
    exits 134 "${run[@]}" --entry aborts
    exits 125 "${run[@]}" --entry lost 2>errors
    grep -q nowhere errors || fail "$engine does not name the missing function"
    exits "$([[ $engine == interp ]] && echo 125 || echo 139)" "${run[@]}" --entry wild -- 8
done

cat >handlers.c <<'C'
#include <stdio.h>
#include <stdlib.h>
static void handler(void) { puts("handler"); }
__attribute__((constructor)) static void first(void) { puts("constructor"); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }
int main(int argc, char **argv) { atexit(handler); if (argc > 1) exit(getchar()); return 4; }
C
clang-22 -S -emit-llvm handlers.c
exits 4 assay run handlers.ll >returned
exits 65 assay run handlers.ll -- leave >exited <<<A
[[ $(xargs <returned) == "constructor handler destructor" ]] || fail "printed $(<returned)"
cmp returned exited

exits 125 assay run program.ll --entry absent
exits 125 assay run program.ll --entry add -- 1
exits 125 assay run program.ll --entry add -- 1 two
exits 125 assay run absent.ll

# A sanitizer's shadow memory alone is past any such limit.
if [[ ${ASSAY_SANITIZE:-OFF} != ON ]]; then
    (ulimit -v 1000000 && exits 5 assay run program.ll --entry add -- -2 7.5)
    (ulimit -v 1000000 && exits 125 assay run program.ll --engine aarch64)
fi
