#!/usr/bin/env bash
# The system's unwinder passes through our frames, and gdb finds their lines.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$ASSAY_ROOT"/tests/data/backend/frames*.c .

# unwinds TARGET LEAST RUNNER FLAGS...: each item of FLAGS is one build, with at least LEAST checks.
unwinds() {
    local target=$1-linux-gnu least=$2 runner=$3 flags
    "$target-gcc" -O1 -c frames_main.c
    for flags in "${@:4}"; do
        # shellcheck disable=SC2086 # several options
        assay cc --target="$target" $flags -c frames.c
        "$target-gcc" -static -Wl,--fatal-warnings,--gc-sections frames_main.o frames.o -o program
        checks=$("$runner" ./program) || fail "$target $flags"
        ((checks >= least)) || fail "$target $flags: only $checks checks"
    done
}

unwinds x86_64 300 env -O0 -O2 '-O2 -fno-omit-frame-pointer -ffunction-sections' \
    '-O2 -fstack-protector-all -fcf-protection'
unwinds aarch64 10 qemu-aarch64 -O0 '-O2 -fomit-frame-pointer' \
    '-O2 -fstack-protector-all -mbranch-protection=standard'

cat >lines.c <<'EOF'
#include <stdlib.h>
static int order(const void *a, const void *b)
{
    int x = *(const int *)a;
    return x - *(const int *)b;
}
__attribute__((noinline)) int least(int *values, int count)
{
    qsort(values, count, sizeof *values, order);
    return values[0];
}
int main(void)
{
    int values[] = {3, 0, 2};
    return least(values, 3);
}
EOF
cat >expected <<'EOF'
CHECK: #0 {{.*}}order () at lines.c:5
CHECK: {{.*}} in least () at lines.c:9
CHECK-NEXT: {{.*}} in main () at lines.c:15
EOF
for level in -O0 -O2; do
    assay cc -g $level lines.c -o lines
    llvm-dwarfdump --verify --quiet lines
    gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'break lines.c:5' -ex run -ex backtrace lines | FileCheck expected
done
