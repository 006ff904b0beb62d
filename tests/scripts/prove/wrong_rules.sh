#!/usr/bin/env bash
# Every wrong rule is refuted, with a counterexample that the interpreter has replayed.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

wrong=$ASSAY_ROOT/tests/data/rules/wrong.rules
exits 1 assay prove --json --jobs 2 --junit wrong.xml "$wrong" >verdicts
rules=$(grep -c '^[a-z_]*:' "$wrong")
((rules >= 30 && 2 * $(grep -c '^phi_' "$wrong") >= rules)) || fail "too few wrong rules"
[[ $(grep -c '"verdict": "refuted".*left side: .*right side: ' verdicts) == "$rules" ]] ||
    fail "not refuted: $(grep -v '"refuted"' verdicts)"
grep -q "failures=\"$rules\"" wrong.xml || fail "JUnit does not count them"

exits 1 assay prove --only negates_least "$wrong" >least
grep -q 'C = i8 -128' least || fail "the counterexample lacks the one constant that fails"

# A file's every stated width is proved unless less is asked for.
exits 0 assay prove --only one_odd_width --widths common "$wrong" 2>summary
grep -q 'common widths only' summary || fail "a partial proof does not say so"
