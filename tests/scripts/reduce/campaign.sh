#!/usr/bin/env bash
# A campaign reduces its findings, and the many failures of one fault share a folder or two.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

optimizer="sed 's/= lshr /= ashr /'"
exits 1 assay fuzz --runs 24 --seed 1 --optimizer "$optimizer" --out out &>log
folders=(out/findings/*)
((${#folders[@]} <= 2)) || fail "one fault has ${#folders[@]} folders"
for folder in "${folders[@]}"; do
    grep -q '"blame"' "$folder/finding.json" || fail "$folder has no blame"
    (($(grep -c '^  ' "$folder/reduced.ll") <= 4)) || fail "$(<"$folder/reduced.ll")"
    exits 1 assay diff "$folder/reduced.ll" --optimizer "$optimizer" >/dev/null
done
