#!/usr/bin/env bash
# Each kind of failure stays what it was, and an opt pipeline shrinks to the pass that matters.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >input.ll <<'IR'
define internal i32 @helper(i32 %x, i32 %y) {
  %product = mul i32 %x, 8
  %sum = add i32 %product, %y
  ret i32 %sum
}

define i32 @entry(i32 %x, i32 %y, ptr %out) {
start:
  %zero = icmp eq i32 %y, 0
  br i1 %zero, label %join, label %divide
divide:
  %quotient = udiv i32 %x, %y
  store i32 %quotient, ptr %out, align 4
  br label %join
join:
  %merged = phi i32 [ %x, %start ], [ %quotient, %divide ]
  %result = call i32 @helper(i32 %merged, i32 %y)
  ret i32 %result
}
IR

# reduces KIND MOST OPTIMIZER
reduces() {
    assay reduce input.ll --optimizer "$3" --quiet -o out.ll
    grep -q "^; failure:  $1 " out.ll || fail "not $1: $(<out.ll)"
    (($(grep -c '^  ' out.ll) <= $2)) || fail "more than $2 instructions: $(<out.ll)"
    exits 1 assay diff out.ll --optimizer "$3" >/dev/null
}

reduces wrong-value 2 "sed 's/= udiv /= urem /'"
reduces new-poison 2 "sed 's/= add /= add nuw /'"
reduces new-undefined 2 "sed 's/\(store .*align\) 4/\1 1024/'"
# shellcheck disable=SC2016 # the optimizer's own shell expands these
reduces crash 2 'text=$(cat); case $text in *udiv*) kill -ABRT $$ ;; esac; echo "$text"'

reduces crash 2 "sed 's/^  \(%[^ ]*\) = udiv \([^ ]*\) [^,]*,/  \1 = udiv \2 \1,/'"
grep -q 'invalid IR' out.ll || fail "$(<out.ll)"

# Only instcombine makes the shift that the second command spoils.
spoil="sed 's/= shl /= lshr /'"
reduces wrong-value 2 "opt-22 -S -passes='function(sroa,instcombine,simplifycfg),globalopt' | $spoil"
grep -q '^; blame:    pass instcombine$' out.ll || fail "$(<out.ll)"

# An argument in another address space cannot become a constant.
cat >input.ll <<'IR'
define i32 @f(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p
  %r = udiv i32 %x, 3
  ret i32 %r
}
IR
reduces wrong-value 3 "sed 's/= udiv /= urem /'"

# LLVM 19 is given no samesign, under which this would be undefined.
cat >input.ll <<'IR'
define i32 @f(i32 %x) {
  %below = icmp samesign ult i32 1, -1
  br i1 %below, label %divide, label %divide
divide:
  %r = udiv i32 %x, 3
  ret i32 %r
}
IR
reduces wrong-value 2 "opt-19 -S | sed 's/= udiv /= urem /'"
