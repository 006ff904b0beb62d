#!/usr/bin/env bash
# A short seeded campaign on each target under libFuzzer and AFL++, and a merge of two of them.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

if [[ ${ASSAY_SANITIZE:-OFF} == ON ]]; then
    echo "skipped: the targets have sanitizers of their own, and the plain build tests them"
    exit 77
fi

# campaign DRIVER TARGET RUNS
campaign() {
    local out=$1-$2
    exits 0 assay fuzz --driver "$1" --target "$2" --runs "$3" --seed 1 --out "$out" --json >"$out.json"
    (($(jq .compared "$out.json") >= $3 / 2)) || fail "$out compared too little: $(<"$out.json")"
    compgen -G "$out/corpus/$2/*" >/dev/null || fail "$out kept no corpus"
}

campaign libfuzzer differential 60
campaign afl differential 120
campaign libfuzzer allocator 40
campaign libfuzzer reader 500
campaign afl reader 300
campaign libfuzzer rules 1000

# The same program under another comment adds no coverage.
kept=(libfuzzer-reader/corpus/reader/*.ll)
for copy in $(seq 20); do
    { cat "${kept[0]}" && echo "; $copy"; } >"libfuzzer-reader/corpus/reader/copy$copy.ll"
done
exits 0 assay report libfuzzer-reader afl-reader --out merged
(($(find merged/corpus/reader -name 'copy*' | wc -l) < 5)) || fail "the corpus is not minimized"
compgen -G 'merged/corpus/reader/*.ll' >/dev/null || fail "the corpus is lost"
