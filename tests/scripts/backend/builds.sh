#!/usr/bin/env bash
# Each file of tests/data/builds opens with a command that must succeed. Where it says "or a
# refusal", the table below has what must then be named.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

declare -A refusals=(
    [avx-argument.c]='the target feature +avx'
    [general-registers.c]='the target feature -'
    [saved-registers.c]='the attribute no_caller_saved_registers'
)

for file in "$ASSAY_ROOT"/tests/data/builds/*.c; do
    name=${file##*/}
    cp "$file" .
    command=$(sed -n 's|^// Command: ||p' "$name")
    [[ -n $command ]] || fail "$name has no command"
    if [[ -n ${refusals[$name]:-} ]]; then
        exits 2 bash -c "$command" 2>errors
        grep -qF -- "${refusals[$name]}" errors || fail "$name: $(cat errors)"
    else
        bash -c "$command" || fail "$name"
    fi
done
