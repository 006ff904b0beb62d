#!/usr/bin/env bash
# Compile time of Csmith programs with default options. Each build must print clang's checksum.
# Seeds count from 1, passing over programs that run for more than a second or have no real body.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

wanted=${COUNT:-12}
least_lines=1000

checksum_of() {
    cc "$1.o" -o program
    (ulimit -c 0 -t "$2" && ./program; exit) 2>/dev/null
}

shopt -s inherit_errexit
for ((seed = 1; wanted > 0; seed++)); do
    csmith --seed "$seed" >program.c
    unoptimized_ir program.c program.ll -I/usr/include/csmith
    (($(wc -l <program.ll) >= least_lines)) || continue
    clang-22 -w -O0 -c program.ll -o reference.o
    expected=$(checksum_of reference 1) || continue
    compiling=$(compile_seconds program.ll)
    for build in O0 O1 O2; do
        [[ $(checksum_of "$build" 10) == "$expected" ]] || fail "seed $seed: wrong checksum at -$build"
    done
    echo "seed-$seed $compiling"
    wanted=$((wanted - 1))
done >csmith.times
compile_table <csmith.times
