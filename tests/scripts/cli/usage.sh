#!/usr/bin/env bash
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

# complains TEXT COMMAND...: bad usage, with TEXT in the message.
complains() {
    local text=$1
    shift
    exits 2 "$@" 2>errors
    grep -qF -- "$text" errors || fail "$*: $(cat errors)"
}

assay gen -o 'a program.ll'
complains "did you mean 'opt'?" assay otp
complains "did you mean '--passes'?" assay opt --pases gvn 'a program.ll'
complains "did you mean 'gvn'?" assay opt --passes gvm 'a program.ll'
complains "-O takes 0|1|2, not '7'" assay opt -O7 'a program.ll'
complains '--seed takes a whole number' assay gen --seed -1
complains '--seed needs a value' assay gen --seed
complains 'cannot read missing.ll: No such file' assay opt missing.ll
complains "install the package 'clang'" env PATH=/nonexistent "$ASSAY_BUILD/assay" opt "$ASSAY_ROOT/corpus/programs/hash_mix.c"

printf 'define i8 @f() {\n  ret i8 oops\n}\n' >bad.ll
echo precious >out.ll
complains 'bad.ll:2:10: error: ' assay opt bad.ll -o out.ll
[[ $(tail -2 errors) == $'  ret i8 oops\n         ^' ]] || fail "no line and caret"
(ulimit -f 1 && complains 'cannot write out.ll' assay gen --size 1000 -o out.ll)
[[ $(cat out.ll) == precious && -z $(find . -name '.assay*') ]] || fail "a failed command damaged its output"
exits 2 assay gen >/dev/full 2>errors

llvm-as-14 -o tiny.bc <<<'define i8 @tiny() { ret i8 7 }'
assay opt tiny.bc | grep -q 'ret i8 7' || fail "bitcode is not read"

for command in $(assay --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    assay "$command" --help | sed -n '/^Examples:/,$p' | grep -q "assay $command" || fail "$command has no example"
done
assay --bash-completion >completion.bash
# shellcheck disable=SC2016 # the inner shell expands these
[[ $(bash -c '. completion.bash; COMP_WORDS=(assay gen --style i); COMP_CWORD=3; _assay assay i --style; echo "${COMPREPLY[*]}"') == idioms ]] ||
    fail "completion"
