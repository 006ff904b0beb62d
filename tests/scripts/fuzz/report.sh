#!/usr/bin/env bash
# `assay report` merges shards, and shows each finding with the user's text kept as text.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

optimizer="sed 's/= sext /= zext /' # <script>&"
exits 1 assay fuzz --runs 30 --seed 1 --out 'first shard' --optimizer "$optimizer" >/dev/null
cp -r 'first shard' second
assay fuzz --runs 20 --seed 1 --out ours >/dev/null
assay report 'first shard' second ours --out merged >summary
grep -q '^merged/index.html: 50 programs' summary
diff <(ls merged/findings) <(ls second/findings)

page=merged/index.html
for part in '<svg' 'Rules fired' '<th>Witness' '<th>Expected' '<th>interp' '<th>Replay' \
    '>Before<' '>After<' '<del>sext</del>' '<ins>zext</ins>' 'tag new' 'GNU sed' '&#60;script&#62;&#38;'; do
    grep -qF -- "$part" $page || fail "the page lacks $part"
done
exits 1 grep -E '<script|src=|https?:' $page

mkdir empty
exits 2 assay report empty 2>error
grep -q 'empty is not the folder of a campaign' error
[[ ! -e assay-report ]] || fail "a refused report left a folder"
