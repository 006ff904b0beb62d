#!/usr/bin/env bash
# Every fault of ci/faults can still be planted. Who edits a line that a fault quotes updates it.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

"$ASSAY_ROOT/ci/plant" --check
