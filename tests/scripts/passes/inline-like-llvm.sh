#!/usr/bin/env bash
# At threshold 0, LLVM's own test of phis in the inline cost gives LLVM's decisions.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
need_suite llvm-test

test=$SUITES/llvm-test/Transforms/Inline/AArch64/phi.ll
assay opt "$test" --passes inline --inline-threshold 0 --verify --remarks -o out.ll 2>remarks
FileCheck "$test" <out.ll
[[ $(grep -c 'inlined @.*: cost -5,' remarks) == 15 ]] || fail "not 15 calls inlined at cost -5"
[[ $(grep -c 'kept the call to @.*: cost 0,' remarks) == 6 ]] || fail "not 6 calls kept at cost 0"
