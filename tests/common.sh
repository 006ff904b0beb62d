# shellcheck shell=bash
# Sourced by every script test. Puts assay and FileCheck on PATH and moves to a scratch folder.
set -euo pipefail

ASSAY_ROOT=${ASSAY_ROOT:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
ASSAY_BUILD=${ASSAY_BUILD:-$ASSAY_ROOT/build}
SUITES=$ASSAY_BUILD/suites
PATH=$ASSAY_BUILD:$PATH:/usr/lib/llvm-22/bin

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export XDG_CACHE_HOME=$scratch/cache

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need_suite NAME: the test reads $SUITES/NAME, and is skipped without it.
need_suite() {
    if [[ ! -d $SUITES/$1 ]]; then
        echo "skipped: run ci/suites $1 first"
        exit 77
    fi
}

# exits CODE COMMAND...: the command must end with that exit code.
exits() {
    local expected=$1 actual=0
    shift
    "$@" || actual=$?
    [[ $actual == "$expected" ]] || fail "exit code $actual, not $expected: $*"
}

# verdicts CODE ARGUMENT...: assay validate exits so. It leaves out.json, and its messages in `messages`.
verdicts() {
    local actual=0
    assay validate --json --timeout 2 "${@:2}" >out.json 2>messages || actual=$?
    [[ $actual == "$1" ]] || fail "exit code $actual, not $1: ${*:2}: $(cat out.json messages)"
}

# has FILTER, lacks FILTER: some JSON line of out.json satisfies the jq filter, or none does.
has() {
    jq -se "any($1)" out.json >/dev/null || fail "no line has $1: $(<out.json)"
}
lacks() {
    jq -se "any($1) | not" out.json >/dev/null || fail "a line has $1: $(<out.json)"
}

# functions_named PREFIX: of the IR on standard input, the definitions whose names start so.
functions_named() {
    sed -n "/^define .*@$1/,/^}/{s/ #[0-9]*//; p}"
}

# keeps PASSES FILE [OPTION...]: the passes leave alone each function whose name starts with keep_.
keeps() {
    assay opt "$2" -O0 | functions_named keep_ >kept.in.ll
    assay opt "$2" --verify --passes "$1" "${@:3}" | functions_named keep_ >kept.out.ll
    [[ -s kept.in.ll ]] && diff -U 20 kept.in.ll kept.out.ll
}

# release_only: for a test that builds its own copy, to which the sanitizers would add nothing.
release_only() {
    if [[ ${ASSAY_SANITIZE:-} == ON ]]; then
        echo "skipped: runs in the release build only"
        exit 77
    fi
}

# run_on TARGET PROGRAM...: runs a program that was linked for x86_64 or aarch64.
run_on() {
    if [[ $1 == "$(uname -m)" ]]; then
        "${@:2}"
    else
        "qemu-$1" -L "/usr/$1-linux-gnu" "${@:2}"
    fi
}

# expect_named_verdicts FILE: validates each function against itself, with `;>` lines added and
# those that end in `;<` removed. The start of its name says which verdicts are right. The prover
# alone must come to the same proofs.
expect_named_verdicts() {
    sed '/;<$/d; s/^;>//' "$1" >target.ll
    local expected='right.* proved|doubtful.* (unknown|bounded)|unrefuted.* (proved|unknown)' option
    for option in "--json:wrong.* refuted" "--no-search:wrong.* (refuted|unknown|bounded)"; do
        exits 1 assay validate "$1" target.ll --timeout 20 --no-cache --json "${option%%:*}" >out
        jq -r 'select(.verdict) | .name + " " + .verdict + " " + (.detail // "" | split("\n")[0])' out |
            exits 1 grep -vE "^($expected|${option#*:}|helper[^ ]* proved) "
    done
}
