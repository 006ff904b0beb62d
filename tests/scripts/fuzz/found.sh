#!/usr/bin/env bash
# Each miscompile that a campaign found in LLVM replays by its own command, and we do not share it.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for file in "$ASSAY_ROOT"/corpus/found/*/*.ll; do
    cp "$file" FILE
    exits 1 sh -c "$(sed -n 's/^; command: *//p' FILE)" >out
    grep -qF "$(sed -n 's/^; expected: *//p' FILE)" out || fail "$file fails in another way: $(<out)"
    exits 0 assay diff FILE
done
