#!/usr/bin/env bash
# Run time and compile time of the corpus programs at each level. PROGRAMS may name a few.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

builds=(O0 O1 O2 llc clang)

# measure SOURCE: the name, five compile times, and the run time of each build.
measure() {
    local build compiling running commands=()
    unoptimized_ir "$1" program.ll
    compiling=$(compile_seconds program.ll)
    clang-22 -w -O2 -ffp-contract=off -c "$1" -o clang.o
    cc llc.empty -lm -o empty
    for build in "${builds[@]}"; do
        cc "$build.o" -lm -o "$build"
        commands+=("./$build >$build.out" ./empty)
    done
    running=$(net_seconds "${commands[@]}")
    for build in "${builds[@]}"; do
        cmp -s "$build.out" "${1%.c}.expected" || fail "$1: the $build build prints wrong output"
    done
    echo "$(basename "$1" .c) $compiling $running"
}

shopt -s inherit_errexit
for folder in programs more-programs; do
    for source in "$ASSAY_ROOT/corpus/$folder"/*.c; do
        [[ -n ${PROGRAMS:-} && " $PROGRAMS " != *" $(basename "$source" .c) "* ]] || measure "$source"
    done >"$folder.times"
    [[ -s $folder.times ]] || continue
    printf 'Run time of corpus/%s, as a multiple of that of clang-22 -O2:\n\n' "$folder"
    awk '{ print $1, $11 * 1000, $9 / $11, $8 / $11, $7 / $11, $7 / $10 }' "$folder.times" |
        table program 'clang -O2, ms:%.0f' -O2:%.2f -O1:%.2f -O0:%.2f '-O0 against llc -O0:%.2f'
    printf '\nCompile time of corpus/%s:\n\n' "$folder"
    compile_table <"$folder.times"
    echo
done
[[ -n $(cat ./*.times) ]] || fail "PROGRAMS names no program of the corpus"

awk '{ print "assay -O0|" $2 "|" $7 / $11; print "assay -O1|" $3 "|" $8 / $11
       print "assay -O2|" $4 "|" $9 / $11; print "llc -O0|" $5 "|" $10 / $11
       print "LLVM -O2|" $6 "|1" }' ./*.times |
    awk -F '|' -f "$ASSAY_ROOT/ci/benchmarks/plot.awk" >"$BENCH_OUT/programs.svg"
echo '![Compile time against run time](bench-programs.svg)'
