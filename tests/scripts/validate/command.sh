#!/usr/bin/env bash
# The ways of calling assay validate and assay opt --validate, their output and their exit codes.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >before.ll <<'IR'
define i32 @double(i32 %x) {
  %r = mul i32 %x, 2
  ret i32 %r
}
define i32 @"needle <1>"(i32 %x, ptr %p) {
  %v = load i32, ptr %p
  %r = add i32 %v, 0
  ret i32 %r
}
IR
sed 's/mul i32 %x, 2/shl i32 %x, 1/' before.ll >'right one.ll'
# No boundary value or constant of the function finds this; the solver has to.
sed 's/%r = add i32 %v, 0/%m = mul i32 %v, 5\n%k = xor i32 %m, %x\n%c = icmp eq i32 %k, 889127\n%d = icmp eq i32 %m, 77123\n%e = and i1 %c, %d\n%r = select i1 %e, i32 0, i32 %v/' \
    before.ll >wrong.ll

exits 0 assay validate before.ll 'right one.ll' >out
grep -qx 'double: proved' out
exits 1 assay validate before.ll wrong.ll --json --junit report.xml --save found >out
jq -es 'map(.verdict) == ["proved", "refuted"] and (.[1].detail | test("%x = .*source:.*target:"; "m"))' out
grep -q 'name="needle &#60;1&#62;"><failure' report.xml
assay run --engine interp found/needle*.source.ll >source.out
# The target's result may be poison, which the interpreter refuses to print.
assay run --engine interp found/needle*.target.ll >target.out || (($? == 125))
exits 1 cmp -s source.out target.out

# Shards split the functions of one input, or the files of several.
for shard in 0 1; do
    assay validate before.ll --shard $shard/2 --json >>functions.json
    assay validate --each before.ll 'right one.ll' --shard $shard/2 --jobs 1 --json >>files.json
done
jq -es 'map(.name) == ["double", "needle <1>"]' functions.json
jq -es 'map(.file) == ["before.ll", "before.ll", "right one.ll", "right one.ll"]' files.json

exits 0 assay validate before.ll --optimizer 'opt-22 -S -passes=instcombine'
exits 1 assay validate - --optimizer 'sed "s/mul i32 %x, 2/mul i32 %x, 3/"' <before.ll

exits 0 assay opt before.ll --validate --json >steps.json
jq -es 'length > 0 and all(.verdict == "proved" and .pass and .step)' steps.json
exits 0 assay opt before.ll --validate >optimized.ll 2>err
grep -q 'double, step 1, simplify: proved' err
assay opt before.ll | cmp - optimized.ll
exits 2 assay opt before.ll --json

# Our optimizer uses type tags, and is not accused on an input that breaks them.
echo 'int f(int *p, float *q) { *p = 1; *q = 2; return *p; }' >tags.c
exits 0 assay validate tags.c
exits 0 assay diff tags.c
exits 0 assay validate tags.c -fno-strict-aliasing

# A cap gives no verdict, and the next function is still done.
cat >hard.ll <<'IR'
define i64 @hard(i64 %x, i64 %y, i64 %z) {
  %a = udiv i64 %x, %y
  %r = udiv i64 %a, %z
  ret i64 %r
}
define i8 @easy() {
  ret i8 1
}
IR
sed 's/%x, %y$/%x, %z/; s/%a, %z$/%a, %y/' hard.ll >harder.ll
exits 3 assay validate hard.ll harder.ll --timeout 0.1 --json >out
jq -es 'map(.verdict) == ["unknown", "proved"]' out

printf 'define ppc_fp128 @src(ppc_fp128 %%x) {\n ret ppc_fp128 %%x\n}\ndefine ppc_fp128 @tgt(ppc_fp128 %%x) {\n ret ppc_fp128 %%x\n}\n' >refused.ll
exits 2 assay validate refused.ll >out
grep -q 'src: unsupported' out
exits 1 assay validate before.ll hard.ll >out 2>err
grep -q 'the target does not define @double' out
grep -q 'comparing before.ll with hard.ll' err
echo '@g = internal global i8 0' >data.ll
exits 1 assay validate before.ll data.ll
exits 2 assay validate missing.ll
exits 2 assay validate - </dev/null
exits 1 assay validate --each missing.ll "$ASSAY_ROOT/corpus/miscompiles/int-srem-shift-sign.wrong.ll"
