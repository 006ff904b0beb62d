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

# A second pass hides the fault in small modules, so the reduced file fails only without it.
cat >opt <<'SH'
#!/usr/bin/env bash
module=$(cat)
if [[ $* == *spoil* ]] && [[ $* != *hide* || $(grep -c '^  ' <<<"$module") -gt 8 ]]; then
    module=${module//= lshr /= ashr }
fi
echo "$module"
SH
chmod +x opt
exits 1 assay fuzz --runs 24 --seed 1 --optimizer "./opt -passes=spoil,hide" --out hidden &>log
for record in hidden/findings/*/finding.json; do
    exits 0 assay diff "$(dirname "$record")/reduced.ll" --optimizer "./opt -passes=spoil,hide"
    exits 1 sh -c "$(jq -r .replay "$record")" >/dev/null
    jq -r .evidence.after "$record" | grep -q ashr || fail "the evidence shows no fault: $(<"$record")"
done
