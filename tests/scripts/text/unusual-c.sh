#!/usr/bin/env bash
# What we print for C with features outside the subset, and for computed goto, still runs.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >odd.c <<'END'
#include <stdatomic.h>
#include <stdio.h>
static _Atomic int counter;
static struct { int tag; long double value; } mixed = {1, 2.5L};
int bump(void) { int scratch[4] = {1}; __builtin_readcyclecounter(); return atomic_fetch_add(&counter, scratch[0]) + counter; }
int half(void) { return (int)(mixed.value * 2); }
int dispatch(int n) {
    static void *const table[] = {&&even, &&odd};
    goto *table[n & 1];
even: return 10;
odd: return 20;
}
int main(int argc, char **argv) { printf("%d %d %d\n", bump(), half(), dispatch(argc)); }
END
for version in 14 22; do
    for level in -O0 -O2; do
        "clang-$version" "$level" -g -S -emit-llvm odd.c -o odd.ll
        exits 2 assay opt -O0 odd.ll 2>errors
        grep -q '@bump is unsupported: .*readcyclecounter' errors || fail "the intrinsic is not named"
        ! grep -q '@dispatch' errors || fail "computed goto is refused"
        assay diff odd.ll --optimizer 'tee printed.ll' >/dev/null 2>&1 || true
        [[ $(lli-22 printed.ll) == '1 5 20' ]] || fail "clang-$version $level: the printed module differs"
    done
done

# What is left out of a refused function neither shifts nor joins the tokens around it.
printf 'define i3000 @f() {\n  #x() a\n  com#x()dat\n}\n' >refused.ll
exits 2 assay opt -O0 refused.ll >first.ll 2>/dev/null
printf 'define i3000 @f() {\n  a\n  com dat\n}\n' | diff - first.ll

# A hint goes, but not a call that merely names one.
cat >refused.ll <<'END'
define i3000 @f() {
  call void @llvm.dbg.value(metadata i8 0) #0, !dbg !0
  call void @g(ptr @llvm.dbg.value)
}
END
exits 2 assay opt -O0 refused.ll >first.ll 2>/dev/null
grep -v metadata refused.ll | diff - first.ll
