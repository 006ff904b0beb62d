#!/usr/bin/env bash
# Z3 alone, with our simplifier off, proves every phi rule; and the z3 command answers the queries
# that we dump as we did.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

assay prove --only 'phi_*' --solver z3 --jobs 2 >verdicts || fail "$(grep -v ': proved$' verdicts)"
(($(grep -c ': proved$' verdicts) >= 15)) || fail "too few phi rules"

cat >pair.ll <<'IR'
define i32 @src(i32 %x, i32 %y) {
  %s = add i32 %x, %y
  %r = sub i32 %s, %y
  ret i32 %r
}
define i32 @tgt(i32 %x, i32 %y) {
  ret i32 %x
}
IR
assay validate pair.ll --json --dump-smt none | jq -e '.verdict == "proved" and .solver == "none"'
[[ -z $(ls none) ]]
assay validate pair.ll --json --solver z3 --dump-smt queries | jq -e '.verdict == "proved" and .solver == "z3"'
grep -q bvadd queries/*.smt2

corpus=$ASSAY_ROOT/corpus/miscompiles
assay validate "$corpus"/{int-round-up,int-srem,loop-inverted}*.right.ll --dump-smt queries --timeout 60 --json |
    jq -es 'any(.solver == "cadical")'
printf 'version 1\ntypes i8\nwrong: udiv(mul(x, y), y) => x\n' >wrong.rules
exits 1 assay prove wrong.rules --dump-smt queries
grep -l 'status sat' queries/* >/dev/null
for query in queries/*.smt2; do
    status=$(sed -n '1s/(set-info :status \(.*\))/\1/p' "$query")
    [[ $status == unknown || $(z3 "$query") == "$status" ]] || fail "z3 disagrees on $query"
done

touch file
exits 2 assay validate pair.ll --dump-smt file/queries
