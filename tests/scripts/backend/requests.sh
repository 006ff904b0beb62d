#!/usr/bin/env bash
# What clang's options and attributes ask of code generation is done, or refused by name.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >library.c <<'EOF'
#define MODEL(name) __attribute__((tls_model(name)))
__thread int general = 1;
static __thread int local = 2;
MODEL("initial-exec") __thread int initial = 3;
int counter = 4;
static int step(int n) { return n + general++ + local++ + initial++ + counter++; }
int sum(int n) __attribute__((alias("step")));
EOF
cat >main.c <<'EOF'
#include <pthread.h>
extern __thread int general;
extern int counter;
__thread int own = 5;
int sum(int);
int (*volatile taken)(int) = sum;
static void *other(void *unused) { general = own = 50; return unused; }
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, 0, other, 0);
    pthread_join(thread, 0);
    counter += 10;
    return taken(own) + general + counter;
}
EOF
cat >overrun.c <<'EOF'
volatile int length = 16;
__attribute__((noinline)) static void fill(char *p, int n) { while (n--) *(volatile char *)p++ = 1; }
int main(int count, char **words)
{
    char small[16], large[100];
    fill(large, 100);
    fill(small, count > 1 ? 130 : length);
    return 0;
}
EOF
cat >gc.c <<'EOF'
int missing(int);
int unused(int n) { switch (n) { case 0: return missing(4); case 1: return missing(n) + 1;
    case 2: return missing(7) * 3; case 3: return 9; case 4: return -missing(1); } return 0; }
int (*unused_pointer)(int) = missing;
__attribute__((retain, used)) static const char kept[] = "kept by retain";
__attribute__((section(".bss.big"))) char big[1 << 24];
int main(void) { return big[5]; }
EOF

# works TARGET RUNNER...
works() {
    local cc=(assay cc "--target=$1-linux-gnu" -O2)
    shift
    "${cc[@]}" -fPIC -shared -Wl,-z,text library.c -o libshared.so
    "${cc[@]}" main.c ./libshared.so -o program
    exits 42 "$@" ./program
    "${cc[@]}" -fno-pic -no-pie main.c ./libshared.so -o program
    exits 42 "$@" ./program
    "${cc[@]}" -fPIC -static main.c library.c -o program
    exits 42 "$@" ./program

    "${cc[@]}" -fstack-protector overrun.c -o program
    "$@" ./program
    exits 134 "$@" ./program overrun 2>errors
    grep -q 'stack smashing' errors || fail "no protector"

    "${cc[@]}" -ffunction-sections -fdata-sections -Wl,--gc-sections gc.c -o program
    grep -q 'kept by retain' program || fail "retain"
    (($(stat -c %s program) < 1000000)) || fail "zeros in the file"
}

ulimit -c 0
works x86_64 env
works aarch64 qemu-aarch64 -L /usr/aarch64-linux-gnu

# Without the C library, whose start-up code lacks the note, the emulator enforces landing pads.
cat >pads.c <<'EOF'
static int twice(int n) { return 2 * n; }
int (*volatile pointer)(int) = twice;
volatile int choice = 2;
__attribute__((noinline)) static int jump(int n) { return pointer(n); }
void finish(int);
void start(void)
{
    switch (choice) { case 0: finish(1); case 1: jump(1); case 2: finish(jump(21));
        case 3: pointer(3); case 4: finish(2); }
}
EOF
printf '.globl finish, _start\n_start: bl start\nfinish: mov x8, 93\nsvc 0\n' >finish.s
assay cc --target=aarch64 -O2 -mbranch-protection=standard -mmark-bti-property -nostdlib -static pads.c finish.s -o pads
readelf -n pads | grep -q BTI || fail "no BTI note"
exits 42 qemu-aarch64 -cpu max ./pads
assay cc -O2 -fcf-protection -c pads.c
readelf -n pads.o | grep -q 'IBT, SHSTK' || fail "no CET note"
objdump -d pads.o | FileCheck <(printf 'CHECK: <start>:\nCHECK-NEXT: endbr64\nCHECK: notrack jmp\n')
assay cc -O2 -fno-jump-tables -fno-optimize-sibling-calls -c pads.c
! objdump -d pads.o | grep 'jmp  *\*' || fail "an indirect jump"
assay cc --target=aarch64 -O2 -ffixed-x20 -c "$ASSAY_ROOT/tests/data/backend/frames.c"
! llvm-objdump -d frames.o | grep -E '\b[xw]20\b' || fail "x20 is used"

# refused TEXT OPTION...
refused() {
    exits 2 assay cc -O2 -c overrun.c "${@:2}" 2>errors
    grep -qF -- "$1" errors || fail "$*: $(cat errors)"
}
refused sanitize_address -fsanitize=address
refused instrument-function -pg
refused zero-call-used-regs -fzero-call-used-regs=all
refused patchable-function-entry -fpatchable-function-entry=4
refused +retpoline -mretpoline
refused 'Code Model' -mcmodel=large
refused +strict-align --target=aarch64 -mstrict-align
exits 2 assay compile - -o never <<<'define void @f() "made-up" { ret void }' 2>errors
grep -q 'attribute made-up' errors || fail "an unknown attribute"

cat >forbidden.c <<'EOF'
__attribute__((error("too long"))) void overflow(void);
static inline void check(int n) { if (n > 8) overflow(); }
void f(void) { check(N); }
EOF
assay cc -O2 -c forbidden.c -DN=8
exits 2 assay cc -O2 -c forbidden.c -DN=9 2>errors
grep -q 'forbidden.c:2:.*too long' errors || fail "$(cat errors)"
