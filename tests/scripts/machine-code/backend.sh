#!/usr/bin/env bash
# diff, reduce and fuzz with --backend.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

command_of() {
    sed -n "s/^; $1: //p" "$2"
}

# One of each selector and target. ci/backends runs them all.
for pattern in 'aarch64-fastisel-*' 'aarch64-gisel-tail-*' 'aarch64-sdag-field-*' 'x86*-gisel-*' 'x86*-sdag-*'; do
    file=$(compgen -G "$ASSAY_ROOT/corpus/backend-miscompiles/$pattern" | sort | sed -n 1p)
    exits 1 assay diff "$file" --backend "$(command_of wrong "$file")" >out
    exits 0 assay diff "$file" --backend "$(command_of right "$file")" >out
done

# The harness plays caller and callee, and holds the code to the convention.
data=$ASSAY_ROOT/tests/data/machine-code
for target in x86_64 aarch64; do
    llvm-mc-22 -triple="$target-linux-gnu" -filetype=obj "$data/$target.s" -o code.o
    exits 1 assay diff "$data/by-hand.ll" --backend 'cat code.o' --json >out.json
    lacks '(.name | test("^(right|unsupported)")) and .verdict != "agree"'
    lacks '(.name | test("^wrong_[^o]")) and .verdict != "mismatch"'
done

# A reduction names the selector, and its driver shows the fault without assay.
file=$ASSAY_ROOT/corpus/backend-miscompiles/aarch64-gisel-mask-after-or.ll
assay reduce "$file" --backend "$(command_of wrong "$file")" -o reduced.ll --c-driver driver.c 2>out
grep -q '^; blame: .*GlobalISel.*SelectionDAG is right' reduced.ll || fail "$(<reduced.ll)"
sed -n '/^\/\/ With this file/,/^\/\/>/s|^//   ||p' driver.c >commands
head -n -1 commands | sh -e
tail -n 1 commands | exits 1 sh >out 2>&1
grep -q '^wrong: the result' out || fail "$(<out)"

cat >alias.ll <<'END'
@array = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@second = alias i32, getelementptr (i8, ptr @array, i64 4)
define i32 @f() {
  %x = load i32, ptr @second
  ret i32 %x
}
END
exits 0 assay diff alias.ll --backend 'llc-22 -O2'

# What is no object is an error that says so, and never an agreement.
head -c 100 code.o >cut.o
for command in 'cat cut.o' 'echo nonsense' 'false'; do
    exits 2 assay diff "$file" --backend "$command" >out 2>&1
    grep -qE 'ELF|object|exit' out || fail "$command: $(<out)"
done

# A campaign finds a fault, reduces it and writes a driver.
cat >faulty <<'END'
#!/bin/sh
sed 's/ = xor / = or /' | llc-22 -mtriple=x86_64-linux-gnu -O0 -filetype=obj
END
chmod +x faulty
exits 1 assay fuzz --backend ./faulty --seed 1 --runs 64 --stop-at-finding --out found >out 2>&1
grep -q ' = xor ' found/findings/*/reduced.ll || fail "$(<out)"
compgen -G 'found/findings/*/driver.c' >/dev/null || fail "there is no driver"

# No alarm for a copy from null, a type that no ABI places, or a hook before the prologue.
cat >odd.ll <<'END'
declare void @take(ptr byval(i64))
define void @copies(ptr %p) {
  call void @take(ptr byval(i64) %p)
  ret void
}
define i64 @spills(i64, i64, i64, [2 x i128], {i128}, i64 %last) {
  ret i64 %last
}
define i32 @traced(i32 %x) "fentry-call"="true" {
  ret i32 %x
}
END
assay diff odd.ll --backend 'llc-22 -O2 -mtriple=x86_64-linux-gnu' --json >out.json || true
lacks '.name and .verdict != (if .name == "traced" then "unsupported" else "agree" end)'

# Some inputs leave a variable as the object has it.
printf '@g = global i32 42\ndefine i32 @f() {\n%%x = load i32, ptr @g\nret i32 %%x\n}\n' >first.ll
exits 1 assay diff first.ll --backend 'sed s/42/43/ | llc-22 -filetype=obj' >out

# An address that does not fit its instruction is the linker's refusal, and no wrong code.
printf '@g = dso_local global i8 0\ndefine void @f() {\nstore i8 1, ptr @g\nret void\n}\n' >far.ll
# shellcheck disable=SC2016 # the dollars are the assembler's
far='s/movb.*/mov $-0x7ff00000, %rax; movb $1, g+0x7ff00000(%rax)/'
exits 2 assay diff far.ll --backend "llc-22 -mtriple=x86_64 -o - | sed '$far' | llvm-mc-22 -triple=x86_64 -filetype=obj" >out 2>&1
grep -q 'cannot reach' out || fail "$(<out)"

# What printf stores beside a fortified buffer is no overflow of it.
cat >fortified.ll <<'END'
@format = constant [3 x i8] c"%n\00"
@room = global {[8 x i8], i32} zeroinitializer
declare i32 @__sprintf_chk(ptr, i32, i64, ptr, ...)
define i32 @main() {
  %count = getelementptr i8, ptr @room, i64 8
  %n = call i32 (ptr, i32, i64, ptr, ...) @__sprintf_chk(ptr @room, i32 0, i64 8, ptr @format, ptr %count)
  ret i32 %n
}
END
assay run fortified.ll --engine interp

# A function that is built for AVX takes a long vector in one register, from its wrapper too.
cat >long.ll <<'END'
define <8 x i32> @f(<8 x i32> %a, <8 x i32> %b) "target-features"="+avx2" {
  %sum = add <8 x i32> %a, %b
  ret <8 x i32> %sum
}
END
assay diff long.ll --backend 'llc-22 -O2 -mtriple=x86_64-linux-gnu' --json >out.json || true
lacks '.verdict == "mismatch"'

# Without AVX a callee expects that vector in two registers, which is not the back end's fault.
cat >>long.ll <<'END'
define <8 x i32> @plain(<8 x i32> %a) {
  %sum = call <8 x i32> @f(<8 x i32> %a, <8 x i32> %a)
  ret <8 x i32> %sum
}
END
exits 2 assay diff long.ll --backend 'llc-22 -O2 -mtriple=x86_64-linux-gnu' >out
