#!/usr/bin/env bash
# A short campaign against the checker finds no contradiction, and has something to compare.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

assay fuzz --target checker --seed 1 --runs 300 --corpus "$ASSAY_ROOT/corpus/miscompiles" --json >out ||
    fail "$(cat out)"
jq -es 'last | .programs == 300 and .findings == 0 and .proofs > 0 and .proofs < 300 and .runs.interp > 300' out
ls assay-out/progress/builtin-checker-*

exits 2 assay fuzz --target checker --driver afl
exits 2 assay fuzz --target checker --optimizer cat

# Such an attribute once reached the formulas.
for signature in 'i32 @f(i32 nofpclass(nan) %x)' 'i32 @f(i32 byval(i32) %x)' 'nofpclass(inf) i32 @f(i32 %x)' \
    'i32 @f(i32 %x, {float, i1} nofpclass(nan) %pair)'; do
    printf 'define %s {\n  ret i32 %%x\n}\n' "$signature" >misfit.ll
    exits 2 assay validate misfit.ll 2>errors
    grep -q 'does not suit the type' errors
done

# An undef argument may or may not set errno, which the interpreter once held against a proof.
cat >errno.ll <<'IR'
declare ptr @__errno_location()
declare double @sqrt(double)
define i32 @f(i64 %x) {
  %place = call ptr @__errno_location()
  store i32 0, ptr %place
  %real = sitofp i64 %x to double
  %root = call double @sqrt(double %real)
  %error = load i32, ptr %place
  ret i32 %error
}
IR
assay validate errno.ll errno.ll --cross-check

# A local must lie within the narrowest space, and a run may end inside the library's callback.
cat >narrow.ll <<'IR'
target datalayout = "p1:16:16"
declare void @qsort(ptr, i64, i64, ptr)
declare void @leave()
define i8 @copied(ptr addrspace(1) byval([400 x i8]) %p, i8 noundef %i) {
  %wide = zext i8 %i to i16
  %q = getelementptr i8, ptr addrspace(1) %p, i16 %wide
  %x = load i8, ptr addrspace(1) %q
  ret i8 %x
}
define i32 @order(ptr %a, ptr %b) {
  call void @leave()
  unreachable
}
define void @sorted() {
  %pair = alloca [2 x i32]
  call void @qsort(ptr %pair, i64 2, i64 4, ptr @order)
  ret void
}
IR
assay validate narrow.ll narrow.ll --cross-check

printf 'define void @f(ptr %%p) {\ncall void @llvm.va_end.p0(ptr %%p)\nret void\n}\n' >end.ll
exits 1 assay validate end.ll --optimizer "sed 's/p0(ptr %p/p0(ptr poison/'"

printf 'define ptr @f(ptr %%p) {\n%%q = call ptr @llvm.load.relative.i128(ptr %%p, i128 -128)\nret ptr %%q\n}\n' >wide.ll
assay validate wide.ll wide.ll --cross-check
