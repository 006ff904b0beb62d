#!/usr/bin/env bash
# Every kind of symbol in our object behaves as it does in gcc's.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
data=$ASSAY_ROOT/tests/data/backend

# check TARGET RUNNER...
check() {
    local target=$1 gcc=$1-linux-gnu-gcc
    shift
    "$gcc" -fcommon -c "$data/symbols_main.c" -o main.o
    "$gcc" -fcommon main.o "$data/symbols.c" -o program
    "$@" ./program >expected
    clang-22 --target="$target-linux-gnu" -O2 -fcommon -S -emit-llvm "$data/symbols.c" -o ours.ll
    assay compile ours.ll -o ours.o
    "$gcc" -Wl,--fatal-warnings main.o ours.o -o program
    "$@" ./program | diff expected - || fail "$target"
}

check x86_64 env
check aarch64 qemu-aarch64 -L /usr/aarch64-linux-gnu
