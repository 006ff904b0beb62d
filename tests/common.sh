# shellcheck shell=bash
# Sourced by every script test. Puts assay and FileCheck on PATH and moves to a scratch folder.
set -euo pipefail

ASSAY_ROOT=${ASSAY_ROOT:-$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)}
ASSAY_BUILD=${ASSAY_BUILD:-$ASSAY_ROOT/build}
SHARED=$ASSAY_ROOT/../shared
PATH=$ASSAY_BUILD:$PATH:/usr/lib/llvm-22/bin

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# need_shared FOLDER: other people's test data lies beside the checkout, or the test is skipped.
need_shared() {
    if [[ ! -d $SHARED/$1 ]]; then
        echo "skipped: ../shared/$1 is absent"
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

# release_only: for a test that builds its own copy, to which the sanitizers would add nothing.
release_only() {
    if [[ ${ASSAY_SANITIZE:-} == ON ]]; then
        echo "skipped: runs in the release build only"
        exit 77
    fi
}
