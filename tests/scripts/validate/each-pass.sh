#!/usr/bin/env bash
# --each-pass follows opt, clang, rustc and our own optimizer, and reads their logs.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

steps() {
    verdicts "$1" --each-pass "${@:2}"
}

cat >in.ll <<'IR'
define i32 @twice(i32 noundef %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  %r = add i32 %v, %v
  ret i32 %r
}
define i1 @"same \22<b>"(i32 %x, i32 %y) {
  %r = icmp eq i32 %x, %y
  ret i1 %r
}
define <vscale x 1 x i32> @refused(<vscale x 1 x i32> %x) {
  ret <vscale x 1 x i32> %x
}
IR

for opt in opt-14 opt-19 opt-22; do
    steps 0 in.ll --optimizer "$opt -S -passes=sroa,instcombine"
    has '.name == "twice" and .pass == "SROAPass" and .step == 1 and .verdict == "proved"'
    has '.name == "twice" and .pass == "InstCombinePass" and .step == 2'
    has '.name == "twice" and .pass == null and .steps == 2 and .verdict == "proved"'
    has '.name == "refused" and .changed == false'
    grep -q '^unchanged functions: 2' messages
done

# What a command does before or after its opt is a step too.
steps 1 in.ll --optimizer "opt-22 -S -passes=sroa | sed 's/icmp eq/icmp ne/'" --html page.html
has '.name == "same \"<b>" and .pass == "(output)" and .verdict == "refuted"'
has '.name == "twice" and .pass == null and .verdict == "proved"'
exits 1 assay validate assay-out/refuted/same*.before.ll assay-out/refuted/same*.after.ll >/dev/null
! grep -q twice assay-out/refuted/same*.before.ll || fail "the saved pair is not cut down"
grep -q '<ins>+  %r = icmp ne' page.html
! grep -q '<b>' page.html || fail "a name is markup"
steps 1 in.ll --optimizer "sed 's/icmp eq/icmp ne/' | opt-22 -S -passes=sroa"
has '.pass == "(input)" and .verdict == "refuted"'

# A crash is a finding, and no function is proved after it. Bad options and bad input are none.
cat >crashing-opt <<'SH'
#!/usr/bin/env bash
[[ $1 != --version ]] || exec opt-22 --version
output=$(opt-22 "$@")
[[ $output != *twice* ]] || kill -SEGV $$
echo "$output"
SH
chmod +x crashing-opt
steps 1 in.ll --optimizer './crashing-opt -S -passes=sroa'
has '.name == "in.ll" and .failure == "crash"'
has '.name == "twice" and .pass == null and .verdict == "unknown"'
steps 2 in.ll --optimizer 'opt-22 -S -passes=no-such-pass'
steps 2 in.ll --optimizer 'opt-22 -disable-output -passes=sroa'
echo 'define i32 @f( {' >bad.ll
steps 2 bad.ll missing.ll in.ll --optimizer 'opt-22 -S -passes=sroa'
has '.file == "bad.ll" and .verdict == "unsupported"'
has '.file == "missing.ll" and .verdict == "unsupported"'
has '.file == "in.ll" and .verdict == "proved"'
steps 2 in.ll --optimizer cat
grep -q 'only opt, clang and rustc' messages

# Choosing functions.
steps 0 in.ll --optimizer 'opt-22 -S -passes=sroa' --function twice
lacks '.name != "twice"'
steps 2 in.ll --optimizer 'opt-22 -S -passes=sroa' --function absent
for shard in 1 2 3; do
    assay validate in.ll --optimizer 'opt-22 -S -passes=sroa' --each-pass --json --shard $shard/3 2>/dev/null
done >out.json
[[ $(jq -s 'map(select(.pass == null) | .name) | [length, (unique | length)] == [3, 3]' out.json) == true ]]

# The cache answers with the very same records, is not fooled by damage, and follows the options.
cached() { steps 0 in.ll --optimizer 'opt-22 -S -passes=sroa,instcombine' --cache kept "$@"; }
cached
cp out.json first.json
cached
cmp out.json first.json
find kept -type f -exec sed -i 's/proved/refuted/' {} +
cached
! cmp -s out.json first.json || fail "a damaged entry was used"
cp out.json first.json
cached --solver z3
! cmp -s out.json first.json || fail "the options are not in the key"
rm -rf cache
steps 0 in.ll --optimizer 'opt-22 -S -passes=sroa' --no-cache
[[ ! -e cache ]]

# Logs.
opt-22 -disable-output -passes=sroa,instcombine -print-changed -print-module-scope in.ll 2>whole.log
opt-22 -disable-output -passes=sroa,instcombine -print-changed in.ll 2>functions.log
opt-19 -disable-output -passes=globaldce,sroa,instcombine -print-after-all in.ll 2>all.log
sed 's/$/\r/' whole.log >windows.log
for log in whole.log functions.log all.log windows.log; do
    exits 0 assay validate $log --json >out.json 2>/dev/null
    has '.name == "twice" and .pass == "InstCombinePass" and .verdict == "proved"'
    sed 's/shl i32 %x, 1/shl i32 %x, 2/' $log | steps 1 -
    has '.pass == "InstCombinePass" and .verdict == "refuted"'
done
sed '/shl i32/q' functions.log >cut.log
steps 2 cut.log
lacks '.pass == null and .verdict == "proved"'
# Without the module, what the metadata says is not known.
sed 's/^  %r = add i32 %v, %v/  %r = call i32 @g(i32 %v), !range !{i32 0, i32 9}/; $a declare i32 @g(i32)' in.ll |
    opt-22 -disable-output -passes=sroa -print-changed 2>partial.log
steps 3 partial.log
has '.verdict == "unknown" and (.detail | test("print-module-scope"))'

# A function whose text stays is still held against a change in what it uses.
log_of() {
    printf '*** IR Dump %s ***\n; ModuleID = "m"\ndefine i32 @f() {\n  %%x = call i32 @h()\n  ret i32 %%x\n}\n%b\n' \
        'At Start' "$1" 'After InlinerPass on [module]' "$2" >uses.log
    assay validate uses.log --json >out.json 2>/dev/null || true
    has '.name == "f" and .pass == null and .verdict != "proved"'
}
log_of 'declare i32 @h()' 'declare i32 @h() memory(none) willreturn'
log_of 'define internal i32 @h() {\n ret i32 1\n}' 'define internal fastcc i32 @h() {\n ret i32 1\n}'
log_of 'define internal i32 @h() {\n ret i32 1\n}' 'declare i32 @h()'

# Our own optimizer.
head -7 in.ll >own.ll
steps 0 own.ll
has '.name == "twice" and .pass == "sroa" and .verdict == "proved"'

# It keeps a load's value across a store of another type, and the checker sees the tags.
echo 'int f(int *p, float *q) { *p = 1; *q = 2; return *p; }' >tags.c
steps 0 tags.c
has '.pass == "loads" and .verdict == "proved"'

# A step of ours that stays undecided is saved as a pair that can be tried again.
printf '#include <setjmp.h>\nint f(jmp_buf b, int x) { return setjmp(b) + x; }\n' >twice.c
steps 3 twice.c --save undecided
verdicts 3 undecided/f.1.{before,after}.ll
has '.detail | test("twice")'

# The callers of an internal function show that clang-22 miscompiles this.
steps 1 "$ASSAY_ROOT/corpus/found/llvm-22/ipsccp-misses-rotated-arguments.c" --optimizer 'clang-22 -O2' --function f
grep -q 'the first wrong pass is IPSCCPPass' messages

# Enough passes on enough text that LLVM 22 is asked for its dumps by number.
for i in $(seq 60); do echo "int f$i(int x) { int y = x + $i; return y - x; }"; done >many.c
steps 0 many.c --optimizer 'clang-22 -O2' --function f7 --function f60
has '.name == "f60" and .pass == "SROAPass"'
lacks '.pass // "" | test("[+]")'

if rustc -vV 2>/dev/null | grep -q '^LLVM'; then
    echo '#[no_mangle] pub fn twice(x: u32) -> u32 { x.wrapping_add(x) }' >lib.rs
    steps 0 lib.rs --optimizer 'rustc -O --crate-type=lib'
    has '.name == "twice" and .pass != null and .verdict == "proved"'
fi
