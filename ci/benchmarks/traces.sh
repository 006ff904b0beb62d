#!/usr/bin/env bash
# tracevm's sample scripts with and without the JIT. The JIT's time includes compiling.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

[[ -x $ASSAY_BUILD/tracevm ]] || cmake --build "$ASSAY_BUILD" --target tracevm >&2
: >empty.tv
for name in sum mix sieve; do
    cp "$ASSAY_ROOT/examples/tracevm/scripts/$name".{tv,expected} .
    times=$(net_seconds "tracevm --no-jit $name.tv >plain" 'tracevm empty.tv' \
        "tracevm $name.tv >traced" 'tracevm empty.tv')
    for output in plain traced; do
        cmp -s "$output" "$name.expected" || fail "$name.tv printed the wrong output"
    done
    echo "$name $times"
done | awk '{ print $1, $2 * 1000, $3 * 1000, $2 / $3 }' |
    table script 'interpreter, ms:%.0f' 'JIT, ms:%.1f' 'times as fast:%.1f'
