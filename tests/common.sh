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

# functions_named PREFIX: of the IR on standard input, the definitions whose names start so.
functions_named() {
    sed -n "/^define .*@$1/,/^}/{s/ #[0-9]*//; p}"
}

# check_passes PASSES FILE [OPTION...]: what the passes make of FILE must satisfy its CHECK lines, and
# each function whose name starts with keep_ must come out as it went in. Leaves out.ll.
check_passes() {
    assay opt "$2" --verify --passes "$1" "${@:3}" -o out.ll &&
        FileCheck "$2" <out.ll &&
        diff <(assay opt "$2" -O0 | functions_named keep_) <(functions_named keep_ <out.ll)
}

# release_only: for a test that builds its own copy, to which the sanitizers would add nothing.
release_only() {
    if [[ ${ASSAY_SANITIZE:-} == ON ]]; then
        echo "skipped: runs in the release build only"
        exit 77
    fi
}
