#!/usr/bin/env bash
# An optimizer gets the user's file byte for byte if it can read that, and otherwise a reprint.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >input.ll <<'IR'
; a comment that only the user's file has
define i32 @f(i32 %x) {
    %y   = or disjoint i32 %x, 1
    ret i32 %y
}
IR
crashes="tee given.ll; ! grep -q 'only the user' given.ll || kill -SEGV \$\$"
for command in diff validate; do
    exits 0 assay $command input.ll --optimizer 'tee given.ll | opt-22 -S'
    cmp input.ll given.ll || fail "$command does not pass the file on"
    exits 1 assay $command input.ll --optimizer "$crashes"
    exits 0 assay $command input.ll --optimizer 'tee given.ll | opt-14 -S'
    exits 1 grep disjoint given.ll
done
