#!/usr/bin/env bash
# Input past a stated limit is refused by name, in little memory.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
# The sanitizers reserve more address space than any limit allows.
[[ ${ASSAY_SANITIZE:-} == ON ]] || ulimit -v 400000

refuses() {
    exits 2 assay "${2:-opt}" input.ll -o output 2>errors
    grep -qF -- "$1" errors || fail "expected '$1': $(head -c 300 errors)"
    (($(wc -c <errors) < 1000)) || fail "the message repeats the input"
}

repeated() {
    head -c "$2" /dev/zero | sed "s/\x0/$1/g"
}

truncate -s 2G input.ll
refuses 'larger than the limit'
echo "@g = external global $(repeated '[1 x ' 100000)i8$(repeated ']' 100000)" >input.ll
refuses 'nest'
echo "@g = global i8 $(repeated 'add (i8 1, i8 ' 100000)1$(repeated ')' 100000)" >input.ll
refuses 'nest'
echo '@g = global [4294967296 x [4294967296 x i64]] zeroinitializer' >input.ll
refuses 'unsupported'
echo '@g = global { i8, [100000000000 x i8] } { i8 1, [100000000000 x i8] zeroinitializer }' >input.ll
refuses 'unsupported'
echo '@g = global [100000000000 x i8] zeroinitializer' >input.ll
refuses 'error' compile
for type in 'i8388607' '<100000000 x i8>' '[100000000 x i8]'; do
    echo "define $type @f($type %x) { ret $type %x }" >input.ll
    refuses '@f is unsupported'
done
