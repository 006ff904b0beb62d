; RUN: assay show --induction %s | FileCheck %s
; Trip counts of `for (v = first; v predicate limit; v += step)`, and the ranges that follow.

; A counter reaches T in the header and T - 1 in the body.
; CHECK-LABEL: in @up,
; CHECK-NEXT: trip count: 100{{$}}
; CHECK: %v: linear 1*i + 0; in [0, 100]
; CHECK: %next: linear 1*i + 1; in [1, 100]
define void @up(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; (U - L + S) / S
; CHECK-LABEL: in @inclusive,
; CHECK-NEXT: trip count: 33{{$}}
define void @inclusive(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 2, %entry ], [ %next, %body ]
  %more = icmp sle i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 3
  br label %loop
exit:
  ret void
}

; A strict test first moves U toward L.
; CHECK-LABEL: in @by_three,
; CHECK-NEXT: trip count: 34{{$}}
; CHECK: %v: linear 3*i + 0; in [0, 102]
define void @by_three(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 3
  br label %loop
exit:
  ret void
}

; Downward
; CHECK-LABEL: in @down,
; CHECK-NEXT: trip count: 6{{$}}
; CHECK: %v: linear -2*i + 10; in [-2, 10]
define void @down(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 10, %entry ], [ %next, %body ]
  %more = icmp sge i32 %v, 0
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, -2
  br label %loop
exit:
  ret void
}

; The first test fails.
; CHECK-LABEL: in @never,
; CHECK-NEXT: trip count: 0{{$}}
define void @never(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 100, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; The count is unsigned.
; CHECK-LABEL: in @whole_type,
; CHECK-NEXT: trip count: 4294967295{{$}}
define void @whole_type(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ -2147483648, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 2147483647
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; n may be below 12.
; CHECK-LABEL: in @to_unknown,
; CHECK-NEXT: trip count: %n - 12; entry test slt(12, %n){{$}}
define void @to_unknown(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 12, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; n may be the largest number.
; CHECK-LABEL: in @to_unknown_inclusive,
; CHECK-NEXT: trip count: %n + 1; entry test sle(0, %n); finiteness test sle(%n, 2147483646){{$}}
define void @to_unknown_inclusive(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp sle i32 %v, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; With nsw, wrapping would be undefined.
; CHECK-LABEL: in @to_unknown_without_wrap,
; CHECK-NEXT: trip count: %n + 1; entry test sle(0, %n){{$}}
define void @to_unknown_without_wrap(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp sle i32 %v, %n
  br i1 %more, label %body, label %exit
body:
  %next = add nsw i32 %v, 1
  br label %loop
exit:
  ret void
}

; != upward
; CHECK-LABEL: in @unequal,
; CHECK-NEXT: trip count: 100{{$}}
define void @unequal(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  br label %loop
exit:
  ret void
}

; != downward
; CHECK-LABEL: in @unequal_down,
; CHECK-NEXT: trip count: 7{{$}}
define void @unequal_down(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 7, %entry ], [ %next, %body ]
  %more = icmp ne i32 %v, 0
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, -1
  br label %loop
exit:
  ret void
}

; The step passes over the limit.
; CHECK-LABEL: in @unequal_missed,
; CHECK-NEXT: trip count: unknown{{$}}
define void @unequal_missed(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp ne i32 %v, 101
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 2
  br label %loop
exit:
  ret void
}

; The step is not constant.
; CHECK-LABEL: in @variable_step,
; CHECK-NEXT: trip count: unknown{{$}}
define void @variable_step(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, %n
  br label %loop
exit:
  ret void
}

; It heads away from the limit.
; CHECK-LABEL: in @away,
; CHECK-NEXT: trip count: unknown{{$}}
define void @away(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, -1
  br label %loop
exit:
  ret void
}

; A byte reaches 127,
; CHECK-LABEL: in @byte,
; CHECK-NEXT: trip count: 255{{$}}
define void @byte(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i8 [ -128, %entry ], [ %next, %body ]
  %wide = sext i8 %v to i32
  %more = icmp slt i32 %wide, 127
  br i1 %more, label %body, label %exit
body:
  %next = add i8 %v, 1
  br label %loop
exit:
  ret void
}

; but never 128.
; CHECK-LABEL: in @byte_past_its_type,
; CHECK-NEXT: trip count: unknown{{$}}
define void @byte_past_its_type(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i8 [ -128, %entry ], [ %next, %body ]
  %wide = sext i8 %v to i32
  %more = icmp slt i32 %wide, 128
  br i1 %more, label %body, label %exit
body:
  %next = add i8 %v, 1
  br label %loop
exit:
  ret void
}

; Another way out makes it an upper bound.
; CHECK-LABEL: in @early_exit,
; CHECK-NEXT: trip count: at most 100{{$}}
define void @early_exit(i32 %n) {
entry:
  br label %loop
loop:
  %v = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %v, 100
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %v, 1
  %found = icmp eq i32 %n, 7
  br i1 %found, label %exit, label %loop
exit:
  ret void
}

; The range of a wrap-around value is the union of its parts.
; CHECK-LABEL: in @wrap_range,
; CHECK: %k: wrap(-5, linear 1*i + 0); in [-5, 9]
define void @wrap_range() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = phi i32 [ -5, %entry ], [ %i, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; j <= i inside i <= 100
; CHECK-LABEL: loop %inner in @triangle, depth 2
; CHECK-NEXT: trip count: %i + 1{{$}}
; CHECK: %inside: linear 1*i + 0; in [0, 100]
define void @triangle() {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp sle i32 %i, 100
  br i1 %more, label %inner, label %exit
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %body ]
  %again = icmp sle i32 %j, %i
  br i1 %again, label %body, label %latch
body:
  %inside = add i32 %j, 0
  %j.next = add i32 %j, 1
  br label %inner
latch:
  %i.next = add i32 %i, 1
  br label %outer
exit:
  ret void
}

; A step that goes round the type several times leaves no range.
; CHECK-LABEL: in @huge_step,
; CHECK: %k: linear 9223372036854775807*i + -9223372036854775808{{$}}
define void @huge_step() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = phi i64 [ -9223372036854775808, %entry ], [ %far, %loop ]
  %far = add i64 %k, 9223372036854775807
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
