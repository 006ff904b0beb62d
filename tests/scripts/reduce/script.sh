#!/usr/bin/env bash
# --test takes a script as llvm-reduce does; and what happens when there is nothing to reduce.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >input.ll <<'IR'
@table = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]

define i32 @first(i32 %x) {
  %slot = getelementptr [4 x i32], ptr @table, i32 0, i32 %x
  %loaded = load i32, ptr %slot
  %rest = urem i32 %loaded, 7
  ret i32 %rest
}

define i32 @second(i32 %x) {
  %doubled = shl i32 %x, 1
  ret i32 %doubled
}
IR

assay reduce input.ll --test 'grep -q urem' --quiet -o out.ll
grep -q urem out.ll || fail "no longer interesting"
(($(grep -c '^  ' out.ll) == 2 && $(grep -c '^define\|^@' out.ll) == 1)) || fail "$(<out.ll)"

# Dropping the store would be shorter still, but would print an uninitialized value.
cat >program.ll <<'IR'
declare i32 @putchar(i32)
define i32 @main() {
  %slot = alloca i32
  store i32 65, ptr %slot
  %loaded = load i32, ptr %slot
  %printed = call i32 @putchar(i32 %loaded)
  ret i32 0
}
IR
# shellcheck disable=SC2016 # the test's own shell expands it
assay reduce program.ll --quiet -o out.ll \
    --test 'wanted() { grep -q @main "$1" && grep -q load "$1" && grep -q "call.*(i32 %" "$1"; }; wanted'
assay run --engine interp out.ll >/dev/null || fail "$(<out.ll)"

# refuses CODE MESSAGE ARGUMENT...
refuses() {
    exits "$1" assay reduce input.ll -o untouched.ll "${@:3}" 2>errors
    grep -q "$2" errors || fail "$(<errors)"
    [[ ! -e untouched.ll ]] || fail "it wrote a result"
}

refuses 2 'does not fail' --test false
refuses 2 'not found' --test ./absent
refuses 2 'does not fail' --optimizer cat
refuses 2 'cannot be given with' --test true --optimizer cat
refuses 2 'overwrite the input' --test true -o ./input.ll
refuses 3 flaky --test 'toggle() { rm seen 2>/dev/null || ! touch seen; }; toggle'

# The script itself interrupts the reduction, at its tenth test.
cat >interrupt <<'SCRIPT'
#!/bin/sh
echo >>calls
[ "$(wc -l <calls)" -ne 10 ] || kill -TERM "$(cat pid)"
grep -q urem "$1"
SCRIPT
chmod +x interrupt
# shellcheck disable=SC2016 # the inner shell expands it
exits 3 sh -c 'echo $$ >pid; exec assay reduce input.ll --test ./interrupt -o partial.ll' 2>errors
grep -q interrupted errors || fail "$(<errors)"
grep -q urem partial.ll || fail "the partial result is not interesting"
(($(grep -c '^  ' partial.ll) < 6)) || fail "the partial result is no smaller"
