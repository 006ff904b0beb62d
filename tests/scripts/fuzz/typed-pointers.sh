#!/usr/bin/env bash
# LLVM 14 is given typed pointers unless its command asks for opaque ones, so a wrapper works too.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >program.c <<'C'
#include <stdio.h>
typedef struct { long a, b, c[3]; } Big;
static Big twice(Big x) { x.c[1] *= 2; return x; }
Big (*volatile chosen)(Big) = twice;
int table[4] = {1, 2, 3, 4}, *third = &table[2];
char *fixed = (char *)16;
int main(void) { printf("%ld %d %d\n", chosen(twice((Big){1, 2, {3, 4, 5}})).c[1], *third, !fixed); }
C
clang-22 -S -emit-llvm program.c
printf '#!/bin/sh\ntee given.ll | opt-14 -S "$@"\n' >wrapper
chmod +x wrapper

exits 0 assay diff program.ll --optimizer "./wrapper -O1"
grep -qF '%struct.Big* noundef byval' given.ll || fail "the pointers are not typed"
exits 0 assay diff program.ll --optimizer "./wrapper -O1 -opaque-pointers"
grep -qF 'ptr noundef byval' given.ll || fail "the pointers are not opaque"

exits 0 assay fuzz --runs 40 --seed 1 --optimizer ./wrapper --json >out
[[ $(jq .wasted.unsupported out) == 0 ]] || fail "opt-14 refuses generated programs: $(<out)"
