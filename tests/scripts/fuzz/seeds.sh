#!/usr/bin/env bash
# Seeds are found below the folder and mutated under the passes of their RUN lines. Inputs are solved for.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

mkdir -p seeds/deep
cat >seeds/deep/test.ll <<'IR'
; RUN: opt < %s -passes=dce,adce -S | FileCheck %s
define i32 @f(i32 %x, i32 %y) {
  %sum = add i32 %x, 271828
  %r = xor i32 %sum, %y
  ret i32 %r
}
IR

# Only a program that comes from the seed has this constant.
exits 1 assay fuzz --runs 8 --seed 1 --out planted --corpus seeds --corpus-only \
    --optimizer "sed s/271828/271829/" >/dev/null
grep -q 271828 planted/findings/*/original.ll
exits 2 assay fuzz --runs 8 --out nothing --corpus-only 2>/dev/null

# Neither constant is the one argument in 2^32 that tells these apart.
cat >rare.ll <<'IR'
define i8 @f(i32 %x) {
  %scaled = mul i32 %x, 3
  %moved = add i32 %scaled, 1000003
  %hit = icmp eq i32 %moved, 371370373
  %r = select i1 %hit, i8 41, i8 0
  ret i8 %r
}
IR
exits 1 assay diff rare.ll --optimizer "sed 's/i8 41/i8 42/'" >rare.txt
grep -q 123456790 rare.txt

mkdir bin
cat >bin/opt <<'SH'
#!/bin/sh
# An opt that is wrong under the seed's passes alone.
case $* in
*dce,adce*) sed s/271828/271829/ ;;
*) cat ;;
esac
SH
chmod +x bin/opt
exits 1 assay fuzz --runs 600 --stop-at-finding --seed 1 --out drawn --corpus seeds --corpus-only \
    --optimizer "$PWD/bin/opt -S" >/dev/null
jq -e '.drawn_optimizer | contains("dce,adce")' drawn/findings/*/finding.json >/dev/null

# In a batch a global has another address, so the program alone may need another witness.
mkdir placed
cat >placed/block.ll <<'END'
@g = internal global ptr null
define i32 @f() {
  %block = call ptr @malloc(i64 4)
  store ptr %block, ptr @g
  call void @other()
  %first = load ptr, ptr @g
  store i32 7, ptr %first, align 4
  call void @other()
  %second = load ptr, ptr @g
  store i8 9, ptr %second, align 4
  call void @other()
  %third = load ptr, ptr @g
  %word = load i32, ptr %third, align 4
  ret i32 %word
}
declare noalias ptr @malloc(i64) allockind("alloc,uninitialized") allocsize(0)
declare void @other()
END
exits 1 assay fuzz --runs 24 --seed 1 --out moved --corpus placed --corpus-only \
    --optimizer 'opt-22 -S -passes=globalopt' >/dev/null
for finding in moved/findings/*; do
    [[ -f $finding/reduced.ll ]] || fail "$finding is not reduced"
done
