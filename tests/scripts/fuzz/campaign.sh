#!/usr/bin/env bash
# Campaigns repeat, shard, resume, and save findings that replay.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

field() { tail -n 1 "$2" | grep -o "\"$1\": [0-9]*" | cut -d ' ' -f 2; }

exits 0 assay fuzz --runs 120 --seed 1 --out whole --json >whole.json
[[ $(field programs whole.json) == 120 ]] || fail "not 120 programs"
(($(field compared whole.json) >= 108)) || fail "under 90% were compared"
instructions=$(field instructions whole.json)

exits 0 assay fuzz --runs 50 --seed 1 --out resumed --jobs 2
exits 0 assay fuzz --runs 120 --out resumed --jobs 3 --json >resumed.json
[[ $(field instructions resumed.json) == "$instructions" ]] || fail "jobs or resuming change the programs"

for shard in 0 1; do
    exits 0 assay fuzz --runs 60 --seed 1 --shard $shard/2 --out sharded --json >$shard.json
done
(($(field instructions 0.json) + $(field instructions 1.json) == instructions)) ||
    fail "the shards do not add up to the whole"

wrong="sed 's/= sext /= zext /'"
exits 1 assay fuzz --runs 12 --seed 1 --optimizer "$wrong" --out "with space" --json >found.json
exits 1 assay fuzz --runs 12 --seed 1 --optimizer "$wrong" --out again --jobs 2
[[ $(ls "with space/findings") == "$(ls again/findings)" ]] || fail "the findings differ"
for finding in "with space"/findings/*; do
    [[ -s $finding/reduced.ll ]] || fail "$finding is not reduced"
    exits 1 assay diff "$finding/original.ll" --optimizer "$wrong"
    exits 1 sh -c "$(jq -r .replay "$finding/finding.json")"
done

# Another optimizer's findings are not this campaign's.
exits 0 assay fuzz --runs 1 --seed 1 --out again

# Merging drops duplicates, counts a shard once however often it is given, and moves the commands.
assay report "with space" again sharded sharded --out merged || (($? == 1))
[[ $(ls merged/findings) == "$(ls again/findings)" ]] || fail "merging changes the findings"
[[ $(jq -s 'map(.next) | add' merged/progress/*.json) == 133 ]] || fail "merging miscounts"
compgen -G 'merged/corpus/differential/rule-*.ll' >/dev/null || fail "merging loses the corpus"
rm -r "with space" again
exits 1 sh -c "$(jq -r .replay merged/findings/*/finding.json | head -n 1)"

exits 2 assay fuzz --shard 3/2
exits 2 assay fuzz --optimizer false
exits 2 assay fuzz --out /dev/null/out
