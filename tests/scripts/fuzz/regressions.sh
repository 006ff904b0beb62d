#!/usr/bin/env bash
# Every reproducer that a campaign once found in our compiler now agrees.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for file in "$ASSAY_ROOT"/corpus/regressions/*.ll; do
    assay diff "$file" >out || fail "$file: $(<out)"
done
