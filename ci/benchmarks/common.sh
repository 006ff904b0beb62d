# shellcheck shell=bash
# Sourced by every part of ci/bench. Puts assay on PATH and moves to a scratch folder. A part prints
# Markdown, fails if any output is wrong, and may leave a plot in $BENCH_OUT/PART.svg.
set -euo pipefail

ASSAY_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ASSAY_ROOT PATH=${ASSAY_BUILD:?run this through ci/bench}:$PATH LC_ALL=C SUITES=$ASSAY_BUILD/suites

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "ci/bench: $*" >&2
    exit 1
}

# net_seconds COMMAND START_UP...: for each pair of shell commands, the CPU time of the first less
# that of the second, on one line.
net_seconds() {
    "$BENCH_OUT/stopwatch" "${ROUNDS:-3}" "$@" |
        awk '{ for (i = 1; i <= NF; i++) if ($i <= 0) exit 1; print }' ||
        fail "a command failed, or took no longer than its start-up: $1"
}

# seconds COMMAND...: the same for whole commands.
seconds() {
    local command pairs=()
    for command; do
        pairs+=("$command" :)
    done
    net_seconds "${pairs[@]}"
}

# unoptimized_ir SOURCE OUT [FLAG...]: the input that every compiler under test is given.
unoptimized_ir() {
    clang-22 -w -O2 -Xclang -disable-llvm-passes -ffp-contract=off -S -emit-llvm "${@:3}" "$1" -o "$2"
}

instructions() {
    awk '/^define/ { inside = 1; next } /^}/ { inside = 0 }
         inside && /^  [%a-z]/ { count++ } END { print count + 0 }' "$1"
}

# Reads lines of a name and numbers. Prints them as rows, and last their geometric means.
# table HEADING... with each heading after the first as TITLE:PRINTF_FORMAT.
table() {
    local IFS='|'
    awk -v headings="$*" '
        BEGIN { columns = split(headings, heading, "|")
                for (i = 1; i <= columns; i++) {
                    split(heading[i], part, ":"); format[i] = part[2]
                    printf "| %s ", part[1]; rule = rule (i > 1 ? "|--:" : "|---") }
                print "|\n" rule "|" }
        { printf "| %s ", $1
          for (i = 2; i <= columns; i++) { printf "| " format[i] " ", $i; logs[i] += log($i) }
          print "|" }
        END { printf "| **geometric mean** "
              for (i = 2; i <= columns; i++) printf "| **" format[i] "** ", exp(logs[i] / NR)
              print "|" }'
}

# compile_seconds IR: of assay -O0, -O1 and -O2, llc -O0, and opt -O2 plus llc -O2, each from text
# to an object (named O0.o ... llvm.o). Start-up is the time for an empty program.
compile_seconds() {
    local compiler commands=()
    [[ -f empty.ll ]] || unoptimized_ir - empty.ll -x c <<<'int main(void) { return 0; }'
    cp "$1" input.ll
    local llc='llc-22 -relocation-model=pic -filetype=obj'
    for compiler in 'assay compile -O0 IN -o O0OUT' 'assay compile -O1 IN -o O1OUT' \
        'assay compile -O2 IN -o O2OUT' "$llc -O0 IN -o llcOUT" \
        "opt-22 -O2 IN | $llc -O2 -o llvmOUT"; do
        commands+=("$(sed 's/IN/input.ll/; s/OUT/.o/' <<<"$compiler")"
            "$(sed 's/IN/empty.ll/; s/OUT/.empty/' <<<"$compiler")")
    done
    net_seconds "${commands[@]}"
}

# Reads lines that start with a name and what compile_seconds prints.
compile_table() {
    awk '{ print $1, $6 * 1000, $4 * 1000, $6 / $4, $6 / $3, $5 / $2 }' |
        table program 'opt + llc -O2, ms:%.0f' 'assay -O2, ms:%.2f' '-O2, times as fast:%.1f' \
            '-O1:%.1f' '-O0 against llc -O0:%.1f'
}
