#!/usr/bin/env bash
# Run time, code size and compile time of six real programs, beside opt -O2 plus llc -O2 on the same
# IR. PROGRAMS may name a few.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=ci/benchmarks/real.bash
source "$ASSAY_ROOT/ci/benchmarks/real.bash"

# measure NAME: the name; LLVM's, -O2's and -O1's seconds to compile; LLVM's and -O2's seconds to
# run and bytes of code; and -O2's peak memory in KB.
measure() {
    local stem=$real/$1-x86_64 build compiling running
    real_prepare "$1" x86_64
    compiling=$(seconds "opt-22 -O2 $stem.ll | llc-22 -O2 -relocation-model=pic -filetype=obj -o llvm.o" \
        "assay compile -O2 $stem.ll -o O2.o" "assay compile -O1 $stem.ll -o O1.o")
    /usr/bin/time -f %M -o memory assay compile -O2 "$stem.ll" -o O2.o
    for build in llvm O2 O1; do
        cc "$stem.driver.o" "$build.o" -lm -o "$build"
    done
    running=$(ROUNDS=$((3 * ${ROUNDS:-3})) seconds "$(real_command "$1" ./llvm 100) >llvm.out" \
        "$(real_command "$1" ./O2 100) >O2.out")
    sh -c "$(real_command "$1" ./O1 100)" >O1.out
    for build in O2 O1; do
        [[ -s llvm.out && $(<llvm.out) == "$(<$build.out)" ]] || fail "$1: the -$build build prints wrong output"
    done
    echo "$1 $compiling $running $(code_bytes llvm.o) $(code_bytes O2.o) $(<memory)"
}

# group TITLE NAME...
group() {
    local name
    for name in "${@:2}"; do
        [[ -n ${PROGRAMS:-} && " $PROGRAMS " != *" $name "* ]] || measure "$name"
    done >results
    [[ -s results ]] || return 0
    awk '{ print $1, $5, $6 / $5, $8 / $7, $2, $2 / $3, $2 / $4, $9 / 1024 }' results |
        table "$1" "LLVM's code, s:%.2f" 'run time:%.2f' 'code size:%.2f' 'opt + llc, s:%.1f' \
            '-O2, times as fast:%.1f' '-O1:%.1f' 'peak MB:%.0f'
    echo
}

shopt -s inherit_errexit
group 'used in tuning' zlib lua zstd sqlite
group 'held out' bzip2 lz4
