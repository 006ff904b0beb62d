#!/usr/bin/env bash
# Exceptions and backtrace pass through JIT code, and gdb and perf learn its names.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
release_only

host=("$ASSAY_ROOT/tests/data/api/frames.c" -x none -I "$ASSAY_ROOT/optimizer/include"
    "$ASSAY_BUILD/lib/libassay.a" -lm)
clang++-22 -x c++ "${host[@]}" -o throws
[[ $(./throws) == 'caught 7' ]] || fail "the exception was lost"

cc "${host[@]}" -o counts
ASSAY_PERF_MAP=1 ./counts >output
read -r pid address < <(tail -1 output)
mv "/tmp/perf-$pid.map" map
grep -qx '2 more frames' output || fail "$(<output)"
grep -qE "^$address [0-9a-f]+ jit_outer$" map || fail "$(<map)"
./counts >output
read -r pid address < <(tail -1 output)
[[ ! -e /tmp/perf-$pid.map ]] || fail "a map that nobody asked for"

gdb -nx -batch -ex 'break callback' -ex run -ex bt ./counts >session 2>&1 || true
if grep -q 'ptrace: Operation not permitted' session; then
    echo "skipped: gdb may not trace here"
    exit 77
fi
FileCheck --input-file session <(printf 'CHECK: #%s\n' '0 {{.*}} callback' '1 {{.*}} jit_inner' \
    '2 {{.*}} jit_outer' '3 {{.*}} main')
