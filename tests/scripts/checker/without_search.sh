#!/usr/bin/env bash
# The prover by itself, with the interpreter's search off: it proves each right pair of the corpus
# and refutes each wrong one. A pair that is beyond it says so, and must not get the other verdict.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

marker='^; Undecided without the search'
pairs=("$ASSAY_ROOT"/corpus/miscompiles/*.{right,wrong}.ll)
mapfile -t decided < <(grep -L "$marker" "${pairs[@]}")
mapfile -t undecided < <(grep -l "$marker" "${pairs[@]}")

exits 1 assay validate "${decided[@]}" --no-search --json --timeout 12 >decided.json
jq -c 'select(.verdict != if .file | endswith(".right.ll") then "proved" else "refuted" end)' decided.json >unexpected
[[ ! -s unexpected ]] || fail "$(cat unexpected)"
(($(wc -l <decided.json) >= ${#decided[@]})) || fail "verdicts are missing"

assay validate "${undecided[@]}" --each --no-search --json --timeout 0.3 >undecided.json || true
jq -es 'length > 0 and all(.verdict != if .file | endswith(".right.ll") then "refuted" else "proved" end)' \
    undecided.json || fail "$(cat undecided.json)"

# Only the search reaches the hundredth iteration.
cat >late.ll <<'IR'
define i32 @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %h = phi i32 [1, %entry], [%next, %loop]
  %next = add i32 %h, %i
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
IR
sed 's/@src/@tgt/; s/%next = add i32 %h, %i/%late = icmp eq i32 %i, 100\n%d = select i1 %late, i32 0, i32 %i\n%next = add i32 %h, %d/' \
    late.ll >target.ll
cat target.ll >>late.ll
exits 1 assay validate late.ll
exits 0 assay validate "$ASSAY_ROOT"/corpus/miscompiles/int-bit*.right.ll --cross-check
exits 3 assay validate late.ll --no-search --no-cache --timeout 0.5
