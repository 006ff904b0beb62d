#!/usr/bin/env bash
# The compile command's defaults and refusals.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >"add one.ll" <<'IR'
define i32 @add_one(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
IR
assay compile "add one.ll" --target aarch64 -S | grep -E 'add\s+w0, w0, #1' >/dev/null
assay compile - --target x86_64 <"add one.ll" >piped.o
assay compile "add one.ll" --target x86_64 -o named.o
cmp piped.o named.o

cat >variadic.ll <<'IR'
target triple = "aarch64-unknown-linux-gnu"
define void @start(ptr %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}
IR
assay compile variadic.ll -o variadic.o
readelf -h variadic.o | grep AArch64 >/dev/null

# A failure leaves an existing output alone.
exits 2 assay compile variadic.ll --target x86_64 -o named.o 2>errors
grep -q 'variadic.ll:3:.*va_list' errors
echo 'define void @f(<vscale x 1 x i8> %x) { ret void }' >scalable.ll
exits 2 assay compile scalable.ll -o named.o
cmp piped.o named.o
exits 2 assay compile "add one.ll" --target sparc
exits 2 assay compile "add one.ll" -o absent/out.o
