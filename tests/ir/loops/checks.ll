; RUN: assay opt %s --passes loop-guards,loop-compares,loop-checks,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; Bounds checks, guards and invariant branches leave loops.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer

declare void @llvm.experimental.guard(i1, ...)

; The range of the index fits.
; CHECK-LABEL: @fits(
; CHECK-NOT: icmp ult
; CHECK: ret void
define void @fits(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %at = getelementptr i32, ptr @a, i64 %i
  %inside = icmp ult i64 %i, 256
  br i1 %inside, label %write, label %exit
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; It does not, and the check is certain to fail in the end.
; CHECK-LABEL: @one_too_short(
; CHECK: icmp ult i64 %i, 99
define void @one_too_short() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %at = getelementptr i32, ptr @a, i64 %i
  %inside = icmp ult i64 %i, 99
  br i1 %inside, label %write, label %exit
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; With stride 1 it is tested before the loop, and a copy without it runs.
; CHECK-LABEL: @tested_before(
; CHECK: freeze i8 %size
; CHECK: %inside = icmp
; CHECK: phi
; CHECK-NOT: %inside
; CHECK: store
define void @tested_before(i8 %size, i8 %n) {
entry:
  %count = zext i8 %n to i64
  %length = zext i8 %size to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %at = getelementptr i32, ptr @a, i64 %i
  %inside = icmp ult i64 %i, %length
  br i1 %inside, label %write, label %exit
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; So is an invariant check.
; CHECK-LABEL: @stride_zero(
; CHECK: freeze i1 %inside
; CHECK-COUNT-2: store
define void @stride_zero(i1 %inside, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %at = getelementptr i32, ptr @a, i64 %i
  br i1 %inside, label %write, label %exit
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; With another stride it stays.
; CHECK-LABEL: @stride_two(
; CHECK: store
; CHECK-NOT: store
define void @stride_two(i8 %size, i8 %n) {
entry:
  %count = zext i8 %n to i64
  %length = zext i8 %size to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %twice = shl i64 %i, 1
  %at = getelementptr i32, ptr @a, i64 %i
  %inside = icmp ult i64 %twice, %length
  br i1 %inside, label %write, label %exit
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The guard runs once, after the store that comes before it, with the first snapshot.
; CHECK-LABEL: @invariant_guard(
; CHECK: store
; CHECK: guard(i1 %ok) [ "deopt"(i64 0) ]
; CHECK-NOT: experimental.guard
; CHECK: {{^}}}
define void @invariant_guard(i1 %ok, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 1, ptr %at
  call void (i1, ...) @llvm.experimental.guard(i1 %ok) [ "deopt"(i64 %i) ]
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A guard on loaded data stays.
; CHECK-LABEL: @varying_guard(
; CHECK: phi
; CHECK: guard(i1 %ok) [ "deopt"(i64 %i) ]
define void @varying_guard(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %ok = icmp ne i32 %x, 9
  call void (i1, ...) @llvm.experimental.guard(i1 %ok) [ "deopt"(i64 %i) ]
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Each direction of an invariant branch gets its own loop.
; CHECK-LABEL: @unswitch(
; CHECK: freeze i1 %flag
; CHECK-COUNT-2: phi i64
define void @unswitch(i1 %flag, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %at = getelementptr i32, ptr @a, i64 %i
  br i1 %flag, label %left, label %right
left:
  store i32 1, ptr %at
  br label %join
right:
  store i32 2, ptr @b
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; This branch varies.
; CHECK-LABEL: @varying_branch(
; CHECK: phi i64
; CHECK-NOT: phi i64
define void @varying_branch(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %flag = trunc i64 %i to i1
  %at = getelementptr i32, ptr @a, i64 %i
  br i1 %flag, label %left, label %right
left:
  store i32 1, ptr %at
  br label %join
right:
  store i32 2, ptr @b
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
