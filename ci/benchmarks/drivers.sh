#!/usr/bin/env bash
# The edges of libassay that each driver covers in SECONDS_EACH (default 600) on one job, and its rate.
# The builtin driver has no counters, so libFuzzer counts for it: on as many of its programs as it
# checks in that time, at the rate of a run a tenth as long.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

seconds=${SECONDS_EACH:-600}
targets=$ASSAY_BUILD/fuzz-targets
cmake --build "$ASSAY_BUILD" --target fuzz-targets >&2
cmake --build "$targets" --target blind-differential >&2

# campaign DRIVER SECONDS: prints its programs and the CPU seconds of all its processes.
campaign() {
    local status=0
    command time -q -f '%U %S' -o cpu assay fuzz --driver "$1" --seed "${SEED:-1}" --time "$2" --jobs 1 \
        --out "$BENCH_OUT/drivers/$1" --json >summary 2>log || status=$?
    ((status <= 1)) || fail "the $1 campaign failed"
    echo "$(tail -n 1 summary | jq .programs) $(awk '{ print $1 + $2 }' cpu)"
}

# edges COMMAND...: what a libFuzzer program has covered when it ends.
edges() {
    "$@" -detect_leaks=0 -use_counters=0 -entropic=0 -artifact_prefix="$BENCH_OUT/drivers/" 2>log || fail "$1 failed: $(grep -m 1 -A 8 "^assay: \|ERROR" log)"
    awk '$2 == "DONE" { print $4 }' log
}

row() {
    awk '{ printf "| %s | %.0f | %.0f | %d |\n", $1, $3, $2 / $3, $4 }' <<<"$*"
}

shopt -s inherit_errexit
rm -rf "$BENCH_OUT/drivers"
printf '| driver | CPU seconds | programs a CPU second | edges |\n|---|--:|--:|--:|\n'
for driver in libfuzzer afl; do
    work=$(campaign $driver "$seconds")
    count=$(edges "$targets/libfuzzer-differential" -runs=0 "$BENCH_OUT/drivers/$driver/corpus/differential")
    row $driver "$work" "$count"
done
work=$(campaign builtin $((seconds / 10)))
runs=$(awk -v seconds="$seconds" '{ printf "%d", $1 / $2 * seconds }' <<<"$work")
count=$(edges "$targets/blind-differential" -seed="${SEED:-1}" -runs="$runs" -max_len=4000000 -len_control=0 -rss_limit_mb=0)
row builtin "$runs" "$seconds" "$count"
! compgen -G "$BENCH_OUT/drivers/*/findings/*" >&2 || fail 'the campaigns have these findings'
