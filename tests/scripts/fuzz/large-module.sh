#!/usr/bin/env bash
# A large module is checked in slices, which must keep all that bears on a function.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >core.ll <<'IR'
@state = internal global i8 0
@other = global i8 0
define i8 @get() {
  %v = load i8, ptr @state
  ret i8 %v
}
define void @set(i8 %x) {
  store i8 %x, ptr @state
  ret void
}
define i8 @quiet(i8 %x) {
  %unused = add i8 %x, 1
  ret i8 %x
}
IR
cp core.ll large.ll
for ((i = 0; i < 220; i++)); do
    printf 'define i1 @f%d(i1 %%x) {\n  ret i1 %%x\n}\n' $i
done >>large.ll

verdicts() { { assay "$@" --json || true; } | jq -c 'select(.name | test("^f[0-9]") | not) | [.name, .verdict]'; }
# The first forgets another function's store, and the second writes to what the source never names.
for edit in 's/load i8, ptr @state/add i8 0, 0/' 's/%unused = .*/store i8 1, ptr @other/'; do
    for command in diff validate; do
        verdicts $command core.ll --optimizer "sed '$edit'" >whole
        verdicts $command large.ll --optimizer "sed '$edit'" >sliced
        diff whole sliced
    done
    grep -qv proved sliced
done
grep -q '"quiet","refuted"' sliced
exits 0 assay diff large.ll --inputs 2 >/dev/null
