#!/usr/bin/env bash
# assay show: a graph in which names stay text, and bad usage.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >odd.ll <<'IR'
define void @"a\22]; evil"(i1 %"x&lt;") {
entry:
  br label %"<b>\5CN"
"<b>\5CN":
  br i1 %"x&lt;", label %"<b>\5CN", label %exit
exit:
  ret void
}
IR
assay show odd.ll --cfg >odd.dot
FileCheck <(
    cat <<'CHECKS'
CHECK: digraph
CHECK: label="@\"a\\22]; evil\"";
CHECK: label="\"<b>\\5CN\":\l  br i1 %\"x&amp;lt;\",
CHECK: f1_b[[LOOP:[0-9]]] -> f1_b[[LOOP]] [label="true", style=dashed];
CHECKS
) <odd.dot
assay show - <odd.ll | cmp - odd.dot

echo 'define void @f() { ret void }' | assay show - --induction | grep -x 'no loops'
exits 2 assay show odd.ll --cfg --induction
exits 2 assay show missing.ll
