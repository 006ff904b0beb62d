#!/usr/bin/env bash
# assay cc as build tools use it, and C as the input of the other commands.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

# complains TEXT COMMAND...
complains() {
    local text=$1
    shift
    exits 2 "$@" 2>errors
    grep -qF -- "$text" errors || fail "$*: $(cat errors)"
}

export TMPDIR=$scratch/tmp
mkdir tmp 'in c'
echo '#define BASE 40' >'in c/base.h'
printf '#include "base.h"\nint answer(void) { return BASE + STEP; }\n' >'an "answer".c'
printf 'int answer(void);\nextern int zero;\nint main(void) { return answer() + zero; }\n' >main.c
printf '#define NAME zero\n.data\n.globl NAME\nNAME: .long 0\n.section .note.GNU-stack,"",%%progbits\n' >zero.S
sources=(main.c 'an "answer".c' zero.S -I 'in c' -DSTEP=2)

assay cc -O2 -flto "${sources[@]}" -o prog
exits 42 ./prog
assay cc --target aarch64 -static "${sources[@]}" -o cross
exits 42 qemu-aarch64 ./cross
assay cc -c -MMD "${sources[@]}"
grep -q 'base.h' 'an "answer".d' || fail "no dependencies"
! grep -q 'clang version' main.o || fail "clang has generated the code"
assay cc main.o 'an "answer".o' zero.o
exits 42 ./a.out
assay cc -xc - -o piped <<<'int main(void) { return 7; }'
exits 7 ./piped
[[ $(assay cc -E -P -xc - -DA=5 <<<A) == 5 ]] || fail "preprocessing"
[[ $(assay cc -dumpmachine) == *-linux-* ]] || fail "a query"

# The body of such a function exists nowhere else, so it must be inlined even at -O0.
cat >inline.c <<'EOF'
extern inline __attribute__((always_inline, gnu_inline)) int three(void) { return 3; }
int main(void) { return three(); }
EOF
assay cc inline.c -o inline
exits 3 ./inline

cat >mixed.c <<'EOF'
__asm__(".data\n.globl pointer\n.balign 8\npointer: .quad forty");
__attribute__((used)) static int forty(void) { return 40; }
extern int (*pointer)(void);
__thread int two = 2;
int main(void) { return pointer() + two + ("\"\\"[1] != '\\'); }
EOF
assay cc -O2 -g mixed.c -o mixed
exits 42 ./mixed
assay cc -O2 -fPIC -S mixed.c
gcc mixed.s -o mixed
exits 42 ./mixed
assay cc --target=aarch64 -static -fPIC mixed.c -o mixed
exits 42 qemu-aarch64 ./mixed

echo 'int f(void) { return nothing; }' >wrong.c
complains "wrong.c:1:22: error: use of undeclared identifier" assay cc wrong.c main.c -o never
[[ ! -e never ]] || fail "linked after an error"
complains 'undefined reference' assay cc main.c -o never
complains 'no such file' assay cc -c missing.c
complains "unknown argument" assay cc -c main.c -fno-such-thing
complains 'is unsupported' assay cc -c main.c --coverage
complains 'no back end for the target i386' assay cc -c main.c -m32
[[ -z $(ls tmp) ]] || fail "temporary files are left"

printf 'int fine;\nvoid f(int x)\n{\n    x++;\n    __asm__ volatile("frobnicate");\n}\n' >refused.c
complains 'refused.c:5:5: error: @f is unsupported' assay cc -c refused.c
complains 'refused.c:5:5: error: @f is unsupported' assay compile refused.c -o never

[[ $(assay run -I 'in c' 'an "answer".c' -D STEP=1 -std=c99 --entry answer 2>&1) == *41 ]] || fail "clang's options"
complains '-I needs a value' assay opt main.c -I

# LLVM 14's llvm-dis cannot read this.
llvm-as-22 -o new.bc <<<'define ptr @same(ptr captures(ret: address) %p) { ret ptr %p }'
assay opt new.bc | grep -q '@same' || fail "new bitcode is not read"
