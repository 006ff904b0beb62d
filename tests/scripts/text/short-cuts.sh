#!/usr/bin/env bash
# The reader's short cuts take only LLVM's exact spacing. Other spacing must give the same module.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

same_with_tabs() {
    sed '/"/!s/ /\t/g' "$1" >tabs.ll
    assay opt -O0 "$1" >usual.out
    assay opt -O0 tabs.ll >tabs.out
    cmp usual.out tabs.out
}

for version in 14 22; do
    for program in programs/stack_vm more-programs/json_parser more-programs/ray_tracer; do
        "clang-$version" -w -g -O2 -Xclang -disable-llvm-passes -S -emit-llvm \
            "$ASSAY_ROOT/corpus/$program.c" -o program.ll
        same_with_tabs program.ll
    done
done

cat >edges.ll <<'IR'
@rows = global [2 x [3 x i64]] [[3 x i64] [i64 -9223372036854775808, i64 0, i64 18446744073709551615], [3 x i64] [i64 1, i64 undef, i64 3]]
@mixed = global [2 x { i8, ptr, i1, i16 }] [{ i8, ptr, i1, i16 } { i8 -1, ptr null, i1 true, i16 7 }, { i8, ptr, i1, i16 } { i8 256, ptr @rows, i1 0, i16 -2 }]
define i32 @continued(ptr %0) {
  %2 = load i32, ptr %0, align 4
      , !range !0
  %3 = add nuw nsw i32 %2, 4294967297
  %4 = getelementptr inbounds [2 x
      i32], ptr %0, i64 0, i32 %3
  %5 = load volatile i32, ptr %4, align 2
  br label %6

6:
  ret i32 %5
}
!0 = !{i32 0, i32 9}
IR
same_with_tabs edges.ll

sed 's/%3 = add nuw nsw i32 %2/%3 = add nuw nsw i64 %2/' edges.ll >wrong.ll
exits 2 assay opt wrong.ll 2>errors
grep -q 'wrong.ll:6:24: error: %2 has type i32' errors
