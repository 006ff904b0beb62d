#!/usr/bin/env bash
# A module of C++ shrinks to a handler, or to code that has none.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

clang++-22 -std=c++17 -O1 -S -emit-llvm "$ASSAY_ROOT/tests/data/reduce/words.cpp" -o words.ll

assay reduce words.ll --test 'grep -q landingpad' --quiet -o handler.ll
llvm-as-22 handler.ll -o /dev/null
(($(grep -c '^  ' handler.ll) <= 4)) || fail "$(<handler.ll)"
! grep -q catch handler.ll || fail "$(<handler.ll)"

assay reduce words.ll --test "grep -q ' = .*@strtol('" --quiet -o call.ll
! grep -q 'personality\|landingpad' call.ll || fail "$(<call.ll)"
