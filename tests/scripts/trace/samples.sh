#!/usr/bin/env bash
# tracevm as a user runs it.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
scripts=$ASSAY_ROOT/examples/tracevm/scripts

for script in "$scripts"/*.tv; do
    tracevm "$script" | diff - "${script%.tv}.expected"
done
tracevm --no-jit "$scripts/changing.tv" | diff - "$scripts/changing.expected"

# The trace that sums a packed array tests three types (4 is int, 16 array) and one shape (1088),
# all ahead of its first phi, and calls nothing.
tracevm --dump "$scripts/sum.tv" 2>&1 >/dev/null | awk '/^define/ { n++ } n == 2' >sum.ll
check='icmp (eq|ne) i64 .*, (4|16|1088)$'
[[ $(grep -cE "$check" sum.ll) == 4 ]] || fail "the entry does not check each type once"
sed -n '/ phi /,/^}/p' sum.ll >loop.ll
grep -q 'sadd.with.overflow' loop.ll || fail "the loop was not found"
exits 1 grep -E "$check|assay_slow_call" loop.ll

printf '\xef\xbb\xbfgröße = 2;\r\n\tprint größe * 3; # no final newline' >'as saved.tv'
[[ $(tracevm 'as saved.tv') == 6 ]] || fail "a file as editors save it"

printf 'x = 1;\nprint (x;\n' >bad.tv
exits 2 tracevm bad.tv 2>error
grep -qx 'bad.tv:2: error: expected )' error
{ printf 'print '; head -c 100000 /dev/zero | tr '\0' '('; } >deep.tv
exits 2 tracevm deep.tv 2>error
grep -q 'nested too deeply' error
exits 2 tracevm absent.tv 2>error
grep -q 'cannot read absent.tv' error
