#!/usr/bin/env bash
# The interpreter runs a C++ program that throws and catches, before and after clang optimizes it.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

clang++-22 -O2 -Xclang -disable-llvm-passes -S -emit-llvm "$ASSAY_ROOT/tests/data/interp/exceptions.cpp" -o plain.ll
opt-22 -O2 -S plain.ll -o optimized.ll
clang++-22 -w optimized.ll -o native
exits 5 ./native >expected
for program in plain.ll optimized.ll; do
    exits 5 assay run --engine interp "$program" >printed
    diff expected printed || fail "$program prints something else"
done

exits 134 assay run --engine interp plain.ll -- uncaught >/dev/null 2>errors
grep -q 'an exception of type @_ZTI5Place is not caught' errors || fail "$(cat errors)"

cat >punned.ll <<'IR'
define i32 @main() {
  %cell = alloca i32
  store i32 0, ptr %cell, !tbaa !{!1, !1, i64 0}
  %real = load float, ptr %cell, !tbaa !{!2, !2, i64 0}
  ret i32 0
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
IR
! assay run --engine interp punned.ll 2>errors || fail "a read under another type went unnoticed"
grep -q 'written as "int" is read as "float"' errors || fail "$(cat errors)"
