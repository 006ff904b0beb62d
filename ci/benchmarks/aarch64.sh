#!/usr/bin/env bash
# Counts the instructions that our AArch64 code executes, beside those of opt -O2 plus llc -O2.
#
# qemu-user logs each block that it translates and each one that it runs, so the counts are exact;
# those of an empty program are subtracted. Logging is slow, so each program runs at its own SCALE
# divided by DIVISOR.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"
# shellcheck source=ci/benchmarks/real.bash
source "$ASSAY_ROOT/ci/benchmarks/real.bash"

traced='qemu-aarch64 -d in_asm,exec,nochain -D /dev/fd/3 program'

# count NAME [COMMAND DRIVER]: links NAME.o, runs it into NAME.out, and prints its instructions.
count() {
    aarch64-linux-gnu-gcc -static "$1.o" "${@:3}" -lm -o program
    sh -c "${2:-$traced}" 3>&1 >"$1.out" |
        awk '/^Trace/ { if (fresh) size[$3] = fresh; fresh = 0; total += size[$3]; next }
             /^0x/ { fresh++ }
             END { printf "%.0f\n", total }'
}

# measure NAME IR [COMMAND DRIVER]: the name, millions of instructions for both compilers, and their
# ratio.
measure() {
    local ours theirs
    assay compile -O2 "$2" -o ours.o
    opt-22 -O2 "$2" | llc-22 -O2 -relocation-model=pic -filetype=obj -o theirs.o
    ours=$(count ours "${@:3}")
    theirs=$(count theirs "${@:3}")
    [[ -s ours.out && $(<ours.out) == "$(<theirs.out)" ]] || fail "$1 prints different output on AArch64"
    echo "$1 $((theirs - start_up)) $((ours - start_up))" |
        awk '{ print $1, $2 / 1e6, $3 / 1e6, $3 / $2 }'
}

is_wanted() {
    [[ -z ${PROGRAMS:-} || " $PROGRAMS " == *" $1 "* ]]
}

# report TITLE
report() {
    [[ -s counts ]] || return 0
    table "$1" 'opt + llc -O2, millions:%.2f' 'assay -O2, millions:%.2f' 'ratio:%.2f' <counts
    echo
}

aarch64-linux-gnu-gcc -x c -c - -o empty.o <<<'int main(void) { return 0; }'
start_up=$(count empty)

for name in zlib lua; do
    is_wanted $name || continue
    real_prepare $name aarch64
    measure $name "$real/$name-aarch64.ll" "$(real_command $name "$traced" 1)" "$real/$name-aarch64.driver.o"
done >counts
report 'real programs'

for folder in programs more-programs; do
    for source in "$ASSAY_ROOT/corpus/$folder"/*.c; do
        name=$(basename "$source" .c)
        is_wanted "$name" || continue
        scale=$(awk '$1 == "#define" && $2 == "SCALE" { print $3 }' "$source")
        unoptimized_ir "$source" input.ll --target=aarch64-linux-gnu -DSCALE=$((scale / ${DIVISOR:-500} + 1))
        measure "$name" input.ll
    done >counts
    report "corpus/$folder"
done
