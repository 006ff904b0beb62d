#!/usr/bin/env bash
# A folder that version 0.1.0 wrote resumes, replays, merges and serves as --known.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

optimizer="sed 's/= sext /= zext /'"
cp -r "$ASSAY_ROOT/tests/data/campaign-0.1.0" old
cp -r old resumed
names=$(ls old/findings)

for file in old/findings/*/*.ll; do
    exits 1 assay diff "$file" --optimizer "$optimizer" >/dev/null
done

exits 1 assay fuzz --runs 24 --optimizer "$optimizer" --out resumed --json >resumed.json
tail -n 1 resumed.json | jq -e '.programs == 24 and .seed == "1"' >/dev/null
[[ $(ls resumed/findings) == "$names" ]] || fail "its bug is filed again: $(ls resumed/findings)"

assay report old resumed --out merged >/dev/null
[[ $(ls merged/findings) == "$names" ]]
grep -q '<del>sext</del>' merged/index.html
exits 1 sh -c "$(jq -r .replay merged/findings/*/finding.json | head -n 1)" >/dev/null

exits 0 assay fuzz --runs 24 --seed 2 --optimizer "$optimizer" --known old --out next >/dev/null
