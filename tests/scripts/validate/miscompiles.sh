#!/usr/bin/env bash
# Miscompiles, most of them real ones by LLVM, are refuted, and their correct twins are not.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

corpus=$ASSAY_ROOT/corpus/miscompiles
exits 1 assay validate "$corpus"/*.wrong.ll --json --timeout 60 >wrong.json
jq -es 'length >= 40 and all(.verdict == "refuted")' wrong.json || fail "$(grep -v refuted wrong.json)"

assay validate "$corpus"/*.right.ll --json --timeout 1 >right.json || [[ $? == 3 ]] || fail "$(cat right.json)"
exits 0 assay validate "$corpus"/{int-{bit,one,overflow,unfolded},vector,loop-{any,inverted,switch}}*.right.ll --timeout 60
