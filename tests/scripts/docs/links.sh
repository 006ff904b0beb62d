#!/usr/bin/env bash
# Each link in the docs leads to a file of the project, and each page is listed in the README.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for page in "$ASSAY_ROOT"/{README.md,docs/*.md,examples/*/README.md}; do
    while read -r target; do
        [[ -e $(dirname "$page")/$target ]] || fail "$page links to $target"
    done < <(grep -oP '\]\(\K(?!https?:)[\w./-]+(?=[#)])' "$page")
done
for page in "$ASSAY_ROOT"/docs/*.md; do
    grep -qF "(docs/$(basename "$page"))" "$ASSAY_ROOT/README.md" || fail "the README omits $page"
done
