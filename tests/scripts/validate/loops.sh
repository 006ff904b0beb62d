#!/usr/bin/env bash
# Loops that are proved for every trip count, and faults that show late or never.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >loop.ll <<'IR'
define i32 @f(i32 %n, ptr noalias %p, ptr noalias %q, ptr noalias %scale) {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%j, %body]
  %sum = phi i32 [0, %entry], [%next, %body]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = sext i32 %i to i64
  %from = getelementptr inbounds i32, ptr %p, i64 %at
  %to = getelementptr inbounds i32, ptr %q, i64 %at
  %x = load i32, ptr %from
  %k = load i32, ptr %scale
  %y = xor i32 %x, %k
  store i32 %y, ptr %to
  %next = add i32 %sum, %y
  %j = add nsw i32 %i, 1
  br label %head
done:
  ret i32 %sum
}
IR
exits 0 assay opt loop.ll --validate --json --timeout 120 --vector-width 4 >steps.json
jq -es 'map(.pass) | contains(["rotate", "licm", "widen", "vectorize"])' steps.json
for passes in loop-rotate indvars 'loop-mssa(loop-rotate,licm)'; do
    exits 0 assay validate loop.ll --optimizer "opt-22 -S -passes='$passes'" --timeout 120
done

cat >count.ll <<'IR'
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %h = phi i32 [1, %entry], [%next, %loop]
  %m = mul i32 %h, 33
  %next = add i32 %m, %i
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
IR
# goes_wrong_at ITERATION
goes_wrong_at() {
    sed "s/%next = add i32 %m, %i/%late = icmp eq i32 %i, $1\n%d = select i1 %late, i32 0, i32 %i\n%next = add i32 %m, %d/" count.ll
}
for iteration in 100 10000; do
    goes_wrong_at $iteration >late.ll
    exits 1 assay validate count.ll late.ll
done

# never_proved SOURCE TARGET
never_proved() {
    assay validate "$1" "$2" --json --timeout 1 >out || true
    jq -e '.verdict | IN("refuted", "bounded", "unknown")' out || fail "$(cat "$2" out)"
}
goes_wrong_at 1000000 >late.ll
never_proved count.ll late.ll
sed 's/%j = add/& nsw/' count.ll >wraps.ll
never_proved count.ll wraps.ll
jq -e '.verdict != "bounded" or (.bound > 0 and (.detail | contains("loop at %loop")))' out
sed 's/icmp ult/icmp ne/' count.ll >other-exit.ll
never_proved count.ll other-exit.ll

# A loop may go only if it ends, or if the source promises that it does.
cat >idle.ll <<'IR'
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %j = add i32 %i, 2
  %more = icmp ne i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
IR
printf 'define void @f(i32 %%n) {\n  ret void\n}\n' >gone.ll
sed 's/(i32 %n)/& mustprogress/' idle.ll >promised.ll
sed 's/%i, 2/%i, 1/' idle.ll >finite.ll
never_proved idle.ll gone.ll
never_proved gone.ll idle.ll
never_proved idle.ll promised.ll
never_proved finite.ll idle.ll
exits 0 assay validate promised.ll gone.ll --timeout 120
exits 0 assay validate finite.ll gone.ll --timeout 120
