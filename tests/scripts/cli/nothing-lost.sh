#!/usr/bin/env bash
# No output replaces a log that the shell appends to, or the input.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

assay gen --seed 1 -o prog.ll
echo first >log
ln -s /dev/stdout link
{
    assay opt prog.ll -o /dev/stdout
    assay diff prog.ll --junit /dev/stdout
    assay gen -o link
    echo last
} >>log
assay gen -o /dev/fd/3 3>>log
[[ $(head -n 1 log) == first ]] || fail "the log is replaced"
[[ $(grep -oE '^(main: agree|<testsuite|last)' log | xargs) == 'main: agree <testsuite last' ]]
(($(grep -c '^define.*@main' log) == 3))

echo 'int main(void) { return 0; }' >t.c
cp t.c kept.c
cp prog.ll kept.ll
ln t.c hard.c
for command in 'compile t.c -o t.c' 'compile t.c -S -o ./hard.c' 'cc -c t.c -o t.c' 'cc t.c -o t.c' \
    'opt t.c -o t.c' 'show prog.ll -o prog.ll' 'diff prog.ll --junit prog.ll' \
    'reduce prog.ll -o prog.ll'; do
    # shellcheck disable=SC2086
    ! assay $command 2>error || fail "$command is accepted"
    if ! cmp t.c kept.c || ! cmp prog.ll kept.ll; then fail "$command overwrites its input"; fi
done
