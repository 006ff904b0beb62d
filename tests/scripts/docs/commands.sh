#!/usr/bin/env bash
# Runs the `$` lines of each console block in the docs. The lines shown under a command must be
# among those that it prints, with ... standing for any text.
# The indented `assay` lines show no output, and must merely be accepted.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
release_only
ln -s "$ASSAY_ROOT"/{corpus,examples,optimizer,tests} .

prints() {
    local line pattern
    pattern=$(sed 's/[][*?\\()|+@!]/\\&/g; s/\.\.\./*/g' <<<"$1")
    while IFS= read -r line; do
        # shellcheck disable=SC2053 # the right side is a pattern
        [[ $line != $pattern ]] || return 0
    done <printed
    return 1
}

commands=0
for page in "$ASSAY_ROOT"/README.md "$ASSAY_ROOT"/docs/*.md; do
    while IFS= read -r shown; do
        if [[ $shown == '$ '* ]]; then
            command=${shown#\$ }
            status=0
            bash -c "$command" </dev/null >printed 2>&1 || status=$?
            ! grep -q 'error:' printed || fail "$page: $command exits with $status: $(cat printed)"
            commands=$((commands + 1))
        else
            prints "$shown" || fail "$page: $command does not print '$shown': $(cat printed)"
        fi
    done < <(awk '/^```/ { inside = $0 == "```console"; next } inside' "$page")
done
((commands >= 10)) || fail "only $commands commands were found"

assay gen --seed 1 -o prog.ll
cp prog.ll before.ll
assay opt prog.ll -o after.ll
printf '#!/bin/sh\ngrep -q define "$@"\n' >interesting.sh
chmod +x interesting.sh
# Campaigns are cut short. The other drivers have their own test, in the release build.
while IFS= read -r command; do
    rm -rf assay-out
    bash -c "$command" </dev/null >printed 2>&1 || true
    ! grep -v 'does not fail' printed | grep 'error:' || fail "$command"
done < <(sed -nE '/--driver/d; s/--time [0-9]+/--runs 4/; s/^    (assay )/\1/p' "$ASSAY_ROOT"/docs/*.md)
