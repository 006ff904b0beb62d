#!/usr/bin/env bash
# Our objects and gcc's call each other both ways, natively and under qemu-user.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
data=$ASSAY_ROOT/tests/data/backend

# check TARGET RUNNER...
check() {
    local target=$1 gcc=$1-linux-gnu-gcc setting clang clang_level options
    shift
    "$gcc" -O2 -w -Wno-psabi -DSELF=gcc -DPEER=assay -DWITH_MAIN -c "$data/convention.c" -o gcc.o
    # Before version 18, clang splits an i128 between a register and the stack, unlike gcc.
    for setting in "22 -O0 -O0" "22 -O0 -O2" "22 -O2 -O1 --stress 1" "19 -O1 -O2"; do
        read -r clang clang_level options <<<"$setting"
        "clang-$clang" --target="$target-linux-gnu" "$clang_level" -w -DSELF=assay -DPEER=gcc \
            -S -emit-llvm "$data/convention.c" -o ours.ll
        # shellcheck disable=SC2086
        assay compile ours.ll --verify $options -o ours.o
        "$gcc" gcc.o ours.o -o program
        "$@" ./program || fail "$target, with clang and assay at $setting"
    done
}

check x86_64 env
check aarch64 qemu-aarch64 -L /usr/aarch64-linux-gnu
