#!/usr/bin/env bash
# Sessions in one folder, with kills, deletions, damaged files and changed commands between and
# during them. A twin campaign in a fresh folder, with no
# mishap, says whether those programs fail; if so, the session must not exit with 0.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
RANDOM=${SEED:-1}

cat >tool <<'SH'
[ ! -e meddle ] || rm -rf out/findings/* out/work
if [ -e stop ] && grep -qs '"kind"' out/findings/*/finding.json; then
    rm stop
    kill -"$(cat signal)" "$(cat supervisor)"
fi
exec sed -f fault
SH
faults=('s/= sext /= zext /' 's/icmp eq /icmp ne /' 's/= xor /= or /' '')
commands=('sh tool' 'sh ./tool' '/bin/sh tool')
signals=(INT TERM KILL)

mishap() {
    local records=(out/findings/*/finding.json)
    local record=${records[RANDOM % ${#records[@]}]}
    case $((RANDOM % 7)) in
    0) rm -rf out/findings ;;
    1) rm -rf "$(dirname "$record")" ;;
    2) [[ ! -e $record ]] || truncate -s $((RANDOM % 200)) "$record" ;;
    3) rm -f out/findings/*/{original,reduced}.ll ;;
    4) touch meddle ;;
    5) touch stop ;;
    6) rm -rf out/work out/progress ;;
    esac
}

failing=0
for ((session = 1; session <= ${SESSIONS:-8}; session++)); do
    echo "${faults[RANDOM % 4]}" >fault
    echo "${signals[RANDOM % 3]}" >signal
    options=(--seed "$session" --runs 3 --optimizer "${commands[RANDOM % 3]}")
    rm -rf meddle stop twin
    assay fuzz "${options[@]}" --out twin --stop-at-finding --json >twin.json 2>/dev/null || true
    mishap
    status=0
    sh -c 'echo $$ >supervisor; exec "$@"' - assay fuzz "${options[@]}" --out out &>log || status=$?
    (($(tail -n 1 twin.json | jq .failures))) || continue
    failing=$((failing + 1))
    # One that was stopped before the failure came has seen nothing.
    ((status)) || [[ $(jq -s 'map(.next) | min' out/progress/*seed$session.json) -lt 3 ]] ||
        fail "session $session exits with 0: $(<log)"
done
((failing >= 3)) || fail "only $failing sessions had a failure"
