#!/usr/bin/env bash
# A program of two files, with jumps, files and exit handlers, does on each engine what it really does.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

parts=("$ASSAY_ROOT"/tests/data/interp/process{,_part}.c)
printf 'one\nthree\n' >input
clang-22 -w "${parts[@]}" -o reference
exits 3 ./reference input >expected
mv kept expected_file
clang-22 -w -O2 -fno-strict-aliasing -Xclang -disable-llvm-passes -S -emit-llvm "${parts[@]}"
parts=(process.ll process_part.ll)

for engine in interp x86_64 aarch64 native; do
    exits 3 assay run --engine "$engine" "${parts[@]}" -- input >actual
    diff expected actual || fail "output on $engine"
    cmp expected_file kept || fail "the file written on $engine"
    rm kept
done
exits 4 assay run --engine interp "${parts[@]}" -- input by-exit | diff expected -

# A checked run leaves the disk alone, but what it wrote counts.
rm kept
echo precious >written
assay diff --link "${parts[@]}" --json -- input >verdict || fail "$(<verdict)"
! grep -E '"(native|interp|x86_64|aarch64)": ?0' verdict || fail "an engine was left out"
[[ $(<written) == precious && ! -e kept ]] || fail "diff changed a file"
exits 1 assay diff --link "${parts[@]}" --optimizer "sed 's/c\"kept/c\"lost/'" -- input >verdict
grep -q 'written files' verdict || fail "$(<verdict)"

exits 125 assay run process_part.ll process_part.ll 2>errors
grep -q '@part_name is defined in both' errors || fail "$(<errors)"

cat >gone.c <<'END'
#include <setjmp.h>
static jmp_buf landing;
static int arm(void) { return setjmp(landing); }
int main(void) { if (!arm()) longjmp(landing, 1); }
END
exits 125 assay run --engine interp gone.c 2>errors
grep -q 'a function that has returned' errors || fail "$(<errors)"

cat >poison.ll <<'END'
@g = global i32 0
define i32 @twice(i32 %x) {
  %unused = shl i32 %x, 40
  %y = mul nsw i32 %x, 2
  ret i32 %y
}
define i32 @main() {
entry:
  %y = call i32 @twice(i32 2000000000)
  store i32 %y, ptr @g
  br label %next
next:
  %p = phi ptr [ @g, %entry ]
  %z = load i32, ptr %p
  %s = select i1 true, i32 %z, i32 0
  %c = icmp eq i32 %s, 0
  br i1 %c, label %end, label %end
end:
  ret i32 0
}
END
exits 125 assay run --engine interp poison.ll 2>errors
grep -q 'branch on poison, which arose from the mul at line 4 in @twice' errors || fail "$(<errors)"
