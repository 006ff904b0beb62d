#!/usr/bin/env bash
# Counts the instructions that our AArch64 code executes, beside those of opt -O2 plus llc -O2.
#
# qemu-user logs each block that it translates and each one that it runs, so the counts are exact;
# those of an empty program are subtracted. Logging is slow, so each program runs at its own SCALE
# divided by DIVISOR.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

# count NAME: links NAME.o, runs it into NAME.out, and prints its instructions.
count() {
    aarch64-linux-gnu-gcc -static "$1.o" -lm -o program
    qemu-aarch64 -d in_asm,exec,nochain -D /dev/fd/3 program 3>&1 >"$1.out" |
        awk '/^Trace/ { if (fresh) size[$3] = fresh; fresh = 0; total += size[$3]; next }
             /^0x/ { fresh++ }
             END { printf "%.0f\n", total }'
}

# measure SOURCE: its name, millions of instructions for both compilers, and their ratio.
measure() {
    local name scale ours theirs
    name=$(basename "$1" .c)
    scale=$(awk '$1 == "#define" && $2 == "SCALE" { print $3 }' "$1")
    unoptimized_ir "$1" input.ll --target=aarch64-linux-gnu -DSCALE=$((scale / ${DIVISOR:-500} + 1))
    assay compile -O2 input.ll -o ours.o
    opt-22 -O2 input.ll | llc-22 -O2 -relocation-model=pic -filetype=obj -o theirs.o
    ours=$(count ours)
    theirs=$(count theirs)
    cmp -s ours.out theirs.out || fail "$name prints different output on AArch64"
    echo "$name $((theirs - start_up)) $((ours - start_up))" |
        awk '{ print $1, $2 / 1e6, $3 / 1e6, $3 / $2 }'
}

aarch64-linux-gnu-gcc -x c -c - -o empty.o <<<'int main(void) { return 0; }'
start_up=$(count empty)

for folder in programs more-programs; do
    for source in "$ASSAY_ROOT/corpus/$folder"/*.c; do
        [[ -n ${PROGRAMS:-} && " $PROGRAMS " != *" $(basename "$source" .c) "* ]] ||
            measure "$source"
    done >counts
    [[ -s counts ]] || continue
    table "corpus/$folder" 'opt + llc -O2, millions:%.2f' 'assay -O2, millions:%.2f' 'ratio:%.2f' <counts
    echo
done
