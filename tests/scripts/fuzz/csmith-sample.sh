#!/usr/bin/env bash
# Three Csmith programs print the same checksum on all four engines.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

ASSAY_BUILD=$ASSAY_BUILD CSMITH_PROGRAMS=$PWD "$ASSAY_ROOT/ci/csmith" 3 12 | grep '3 agree on all'
