#!/usr/bin/env bash
# Every compiled rule is proved at the common widths. Sanitizers are there for the prover's own
# memory, which the phi rules exercise well enough.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

pattern='*'
[[ ${ASSAY_SANITIZE:-OFF} == OFF ]] || pattern='phi_*'
assay prove --only "$pattern" --jobs 2 >verdicts || fail "$(grep -v ': proved$' verdicts)"
(($(grep -c '^phi_.*: proved$' verdicts) >= 15)) || fail "too few phi rules"
[[ $pattern != '*' ]] || (($(grep -c ': proved$' verdicts) >= 150)) || fail "too few rules"
