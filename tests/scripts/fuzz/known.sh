#!/usr/bin/env bash
# --known and --baseline: red for a new cause alone, and each finding is ready to file.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

fuzz() { assay fuzz --runs 10 "$@" >log 2>&1; }
says() { grep -qE -- "$1" log || fail "'$1' is not in: $(<log)"; }
causes() { cat /dev/null "$1"/*/finding.json 2>/dev/null | jq -r .cause || true; }

# Its pass `spoil` has the bugs that the variable BUGS lists as edits.
cat >opt <<'SH'
#!/bin/sh
case $* in
--version) echo "Mock version $VERSION" ;;
*spoil*) exec sed "$BUGS" ;;
*) exec cat ;;
esac
SH
chmod +x opt
mkdir elsewhere
cp opt elsewhere/opt-2
first='s/= sext /= zext /' second='s/= lshr /= ashr /'
passes="-passes='cgscc(devirt<4>(function<eager-inv>(one,spoil<a;b>,two)))'"
old="VERSION=1.0 BUGS='$first' ./opt $passes"
export VERSION=2.0

exits 1 fuzz --seed 1 --optimizer "$old" --out night1
finding=$(echo night1/findings/*)
[[ $(causes night1/findings) == 'wrong-code in spoil: +zext, -sext' ]] || fail "$(causes night1/findings)"
jq -e '(.reduced_optimizer | endswith("-passes=spoil")) and .original_command_shows_it and
    .hits > 1 and .tool_version == "Mock version 2.0" and .severity == "wrong"' \
    "$finding/finding.json" >/dev/null || fail "$(<"$finding/finding.json")"
exits 1 assay validate "$finding/pair.ll" >/dev/null
grep -q '^cat input.ll | .*-passes=spoil$' "$finding/issue.md"

# Another seed, path and version.
export VERSION=3.0
exits 0 fuzz --seed 2 --optimizer "BUGS='$first' elsewhere/opt-2 $passes" --known night1 --out night2
says '^known +wrong +[1-9][0-9]* hits? +wrong-code-spoil'
[[ -z $(ls night2/findings) ]]

# A second bug in the same pass. The knowledge is handed on by the second night's folder.
both="BUGS='$first; $second' ./opt $passes"
exits 1 fuzz --seed 3 --optimizer "$both" --known night2 --out night3
[[ $(causes night3/findings) == 'wrong-code in spoil: +ashr, -lshr' ]] || fail "$(<log)"

# A folder of reduced files will do, as people save them. A known bug that is gone is named.
mkdir reduced
sed 's/$/\r/' "$finding/reduced.ll" >reduced/sign.ll
exits 1 fuzz --seed 3 --optimizer "BUGS='$second' ./opt $passes" --known reduced --out night4
says '^fixed .* sign$'
exits 0 assay fuzz --runs 14 --seed 3 --optimizer "$both" --known reduced --known night4 --out night3 &>log
exits 2 fuzz --known no-such-folder

# Baselines
exits 1 fuzz --seed 3 --optimizer "$both" --baseline cat --baseline "$old" --out compared
[[ $(causes compared/findings) == *lshr && $(causes compared/known) == *sext ]] || fail "$(<log)"
[[ $(jq -c '.baselines | map(.fails)' compared/known/*/finding.json) == '[false,true]' ]]
exits 0 fuzz --seed 4 --optimizer "$old" --baseline "$both" --out same
exits 1 fuzz --seed 4 --optimizer "sed 's/= sub /= add /'" --baseline "sed 's/= sub /= mul /'" --out other

# Poison alone can be set aside.
flags="sed 's/= mul i/= mul nsw i/'"
exits 0 fuzz --seed 1 --optimizer "$flags" --severity wrong --out severe
says '^ignored'

assay report night4 compared --out merged >/dev/null
grep -q 'tag fixed' merged/index.html
assay report night1 night1 --out twice >/dev/null
[[ $(jq .hits twice/findings/*/finding.json) == "$(jq .hits "$finding/finding.json")" ]]

# Crashes are told apart by their stacks, whatever operations lead there.
cat >crashing <<'SH'
#!/bin/sh
text=$(cat)
case $text in
*' = sext '* | *' = lshr '*) place=123 ;;
*' = udiv '*) place=456 ;;
*) exec printf '%s\n' "$text" ;;
esac
printf 'Stack dump:\n0  libLLVM.so 0x%x786\n1  libc.so.6 0x%x050\n2  libLLVM.so 0x%x%s\n' $$ $$ $$ $place >&2
kill -SEGV $$
SH
chmod +x crashing
for operation in 'sext i8 %x to i16' 'lshr i8 %x, 1' 'udiv i8 %x, 3'; do
    printf 'define void @f(i8 %%x) {\n  %%r = %s\n  ret void\n}\n' "$operation" >crash.ll
    assay reduce crash.ll --optimizer ./crashing --quiet | grep '^; cause: .*(stack '
done | uniq -c | awk '{ print $1 }' | paste -s -d ' ' >counts
[[ $(<counts) == '2 1' ]] || fail "the causes fall into groups of $(<counts)"

# Wrong code that needs two programs side by side is saved with both.
cat >mingling <<'SH'
#!/bin/sh
text=$(cat)
if [ "$(printf '%s\n' "$text" | sed -n 's/^define.*@[a-z0-9]*\.\([0-9]*\)(.*/\1/p' | sort -u | wc -l)" -lt 2 ]; then
    printf '%s\n' "$text"
else
    printf '%s\n' "$text" | sed 's/= sext /= zext /'
fi
SH
chmod +x mingling
exits 1 fuzz --seed 1 --optimizer ./mingling --out mingled --stop-at-finding
exits 1 assay diff mingled/findings/wrong-code-*/reduced.ll --optimizer ./mingling >/dev/null
