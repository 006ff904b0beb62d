#!/usr/bin/env bash
# A campaign outlives its workers, and what it saved outlives the campaign.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

# Waits until the campaign in folder $1 has saved that more than $2 runs are done, and prints how many.
await_runs() {
    local next
    for _ in $(seq 600); do
        next=$(jq .next "$1"/progress/*.json 2>/dev/null || true)
        ((${next:-0} > $2)) && echo "$next" && return
        sleep 0.1
    done
    fail "the campaign makes no progress"
}

assay fuzz --seed 1 --time 120 --out out >log 2>&1 &
campaign=$!
done=$(await_runs out 0)
kill -KILL "$(pgrep -P $campaign)"
done=$(await_runs out $((done + 50)))
# As a cluster does it: to every process.
kill -TERM "$(pgrep -P $campaign)" $campaign
exits 1 wait $campaign
grep -q 'worker died' out/findings/*/finding.json || fail "a worker's death is no finding"
! grep Terminated out/findings/*/finding.json || fail "a request to stop is a finding"
# It was whatever the worker held, so it may be one of the few that are undefined on every input.
assay diff out/findings/fatal-*/original.ll || (($? == 3))

assay fuzz --time 120 --out out >log 2>&1 &
campaign=$!
done=$(await_runs out $((done + 50)))
kill -KILL $campaign
exits 137 wait $campaign
assay fuzz --runs 1 --out out --json >resumed.json || (($? == 1))
(($(tail -n 1 resumed.json | jq .programs) >= done)) || fail "runs were lost"

# Once it runs, no file may grow past 1 KB, which is as good as a full disk.
rm -r out/findings
mkfifo errors
assay fuzz --time 120 --out out >errors 2>&1 &
campaign=$!
cat errors >log &
done=$(await_runs out $((done + 50)))
prlimit --pid $campaign --fsize=1024
exits 2 wait $campaign
wait
grep -q 'cannot write' log || fail "a failed write is not reported"
(($(jq .next out/progress/*.json) >= done)) || fail "a failed write damages the record"
