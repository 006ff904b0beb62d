#!/usr/bin/env bash
# Under `ulimit -v`, every engine runs or there is an error, and a lack of memory is no mismatch.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
release_only

assay gen --seed 1 -o prog.ll
(
    ulimit -v 2000000
    exits 0 assay fuzz --runs 40 --seed 1 --json >all.json
    tail -n 1 all.json | jq -e '.runs | all(. > 0)' >/dev/null || fail "$(<all.json)"
    # shellcheck disable=SC2016
    exits 2 assay diff prog.ll --optimizer \
        'm=$(cat); case $m in *@main*) echo "LLVM ERROR: out of memory" >&2; exit 1 ;; esac; echo "$m"'
)
(
    ulimit -v 900000
    exits 2 assay diff prog.ll 2>error
    grep -q 'ulimit -v' error
    exits 2 assay fuzz --runs 40 --seed 2
)
