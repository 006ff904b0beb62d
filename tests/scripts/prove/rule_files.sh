#!/usr/bin/env bash
# A user's own file of rules: as editors save it, and with the mistakes that people make.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

printf '\xef\xbb\xbfversion 1\r\n# caf\xc3\xa9\r\ntypes i8\r\n\r\nmine:\tx - x\r\n\t=> 0' >'my rules.rules'
[[ $(assay prove 'my rules.rules') == 'mine: proved' ]] || fail "BOM, CRLF and tabs"
[[ $(assay prove - <'my rules.rules') == 'mine: proved' ]] || fail "standard input"

# gives CODE MESSAGE RULE
gives() {
    printf 'version 1\ntypes i8 i16\n%s\n' "$3" >one.rules
    exits "$1" assay prove one.rules >said 2>&1
    grep -qF -- "$2" said || fail "'$3' gave: $(cat said)"
}
gives 0 'r: proved' 'r: x << 1 => s + s where s = settled(x)'
gives 3 'use settled(x)' 'r: x << 1 => x + x'
gives 3 'no rules to prove' '# nothing'
gives 2 'can never match' 'r: x + C => x if C == 1, C == 2'
gives 2 'can never match' 'r: zext:T(x:T) => x'
gives 2 'can never match' 'r: x + y => x if y <u 0'
gives 2 'can never match' 'r: x + (A + B) => x'
gives 2 "one.rules:3:13: error: 'y' is not a value that the left side binds" 'r: x + 0 => y'
gives 2 "'plus' is not an operation" 'r: plus(x, 0) => x'
gives 2 'use brackets' 'r: x + y * 0 => x'
gives 2 "'u' for unsigned" 'r: x < x => false'
gives 2 "no flag 'exact'" 'r: add.exact(x, 0) => x'
gives 2 "belongs after 'want'" 'r: x + 0 => x if once'
gives 2 'not knowing a fact' 'r: x + y => x if !(y != 0)'
gives 2 'no type suits' 'r: x:i8 + y:i16 => x'
gives 2 'already a rule' $'r: x + 0 => x\nr: x - 0 => x'
gives 2 'not in CR alone' $'# a comment\rr: x + 1 => x'
gives 2 'nests at most' "r: $(printf '~%.0s' {1..40})x => x"

echo 'version 2' >later.rules
exits 2 assay prove later.rules 2>said
grep -q 'only version 1' said || fail "a later version"
exits 2 assay prove absent.rules
exits 2 assay prove --only 'no such rule'

# A refutation outranks a file that cannot be read, and the other files are still proved.
printf 'version 1\nr: x + 1 => x at i8\n' >wrong.rules
exits 1 assay prove later.rules wrong.rules 'my rules.rules' >said
grep -q 'mine: proved' said || fail "stopped early"

# Running out of time is no proof.
printf 'version 1\nr: ((x | y) * (x & y)) + ((x & ~y) * (~x & y)) => x * y at i64\n' >hard.rules
exits 3 assay prove --timeout 0.1 hard.rules
