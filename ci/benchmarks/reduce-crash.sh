#!/usr/bin/env bash
# assay reduce against llvm-reduce, on a C++ module that makes opt-22 fault.
# shellcheck source=ci/benchmarks/common.sh
source "$(dirname "$0")/common.sh"

optimizer='opt-22 -S -passes=unify-loop-exits'
clang++-22 -std=c++17 -O1 -S -emit-llvm "$ASSAY_ROOT/tests/data/reduce/words.cpp" -o words.ll

cat >interesting <<SCRIPT
#!/usr/bin/env bash
ulimit -c 0
LLVM_DISABLE_SYMBOLIZATION=1 $optimizer "\$1" &>/dev/null
((\$? == 139))
SCRIPT
chmod +x interesting
./interesting words.ll 2>/dev/null || fail "$optimizer no longer crashes"

ours=$(ROUNDS=1 seconds "assay reduce words.ll --optimizer '$optimizer' --quiet -o ours.ll")
theirs=$(ROUNDS=1 seconds 'llvm-reduce-22 --test ./interesting words.ll -o theirs.ll >/dev/null 2>&1')
./interesting ours.ll 2>/dev/null || fail "the reduced module does not crash"

printf '| reducer | instructions left of %d | CPU seconds |\n|---|--:|--:|\n' "$(instructions words.ll)"
printf '| %s | %d | %.1f |\n' assay "$(instructions ours.ll)" "$ours" \
    llvm-reduce "$(instructions theirs.ll)" "$theirs"
