; RUN: assay opt %s --passes loop-guards,loop-compares,loop-checks,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps loop-compares,loop-checks %s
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

; CHECK-LABEL: @never_true(
; CHECK-NOT: icmp
; CHECK: ret i1 false
define i1 @never_true(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %ok = icmp ugt i8 %i, 20
  br i1 %ok, label %latch, label %failed
latch:
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret i1 true
failed:
  ret i1 false
}

; CHECK-LABEL: @counting_down(
; CHECK-COUNT-2: store volatile
define i1 @counting_down(i8 %limit, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 50, %entry ], [ %i.next, %latch ]
  %ok = icmp sgt i8 %i, %limit
  br i1 %ok, label %latch, label %failed
latch:
  store volatile i8 %i, ptr %p
  %i.next = add nsw i8 %i, -1
  %more = icmp sgt i8 %i.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i1 true
failed:
  ret i1 false
}

; CHECK-LABEL: @guard_on_the_counter(
; CHECK-COUNT-2: store volatile
define void @guard_on_the_counter(i8 %n, i8 %limit, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %fits = icmp ult i8 %i, %limit
  call void (i1, ...) @llvm.experimental.guard(i1 %fits) [ "deopt"() ]
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_test_for_equality(
define i1 @keep_test_for_equality(i8 %n, i8 %limit, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %ok = icmp ne i8 %i, %limit
  br i1 %ok, label %latch, label %failed
latch:
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i1 true
failed:
  ret i1 false
}

; CHECK-LABEL: @keep_bound_that_varies(
define i1 @keep_bound_that_varies(i8 %n, i8 %limit, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %v = load volatile i8, ptr %p
  %ok = icmp ult i8 %i, %v
  br i1 %ok, label %latch, label %failed
latch:
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i1 true
failed:
  ret i1 false
}

; CHECK-LABEL: @keep_loop_that_cannot_be_copied(
define i1 @keep_loop_that_cannot_be_copied(i8 %n, i8 %limit, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %slot = alloca i8
  %ok = icmp ult i8 %i, %limit
  br i1 %ok, label %latch, label %failed
latch:
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i1 true
failed:
  ret i1 false
}

; CHECK-LABEL: @keep_large_loop_with_an_invariant_branch(
define void @keep_large_loop_with_an_invariant_branch(i8 %n, i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %t0 = mul i8 %i, %i
  %t1 = mul i8 %t0, %i
  %t2 = mul i8 %t1, %i
  %t3 = mul i8 %t2, %i
  %t4 = mul i8 %t3, %i
  %t5 = mul i8 %t4, %i
  %t6 = mul i8 %t5, %i
  %t7 = mul i8 %t6, %i
  %t8 = mul i8 %t7, %i
  %t9 = mul i8 %t8, %i
  %t10 = mul i8 %t9, %i
  %t11 = mul i8 %t10, %i
  %t12 = mul i8 %t11, %i
  %t13 = mul i8 %t12, %i
  %t14 = mul i8 %t13, %i
  %t15 = mul i8 %t14, %i
  %t16 = mul i8 %t15, %i
  %t17 = mul i8 %t16, %i
  %t18 = mul i8 %t17, %i
  %t19 = mul i8 %t18, %i
  %t20 = mul i8 %t19, %i
  %t21 = mul i8 %t20, %i
  %t22 = mul i8 %t21, %i
  %t23 = mul i8 %t22, %i
  %t24 = mul i8 %t23, %i
  %t25 = mul i8 %t24, %i
  %t26 = mul i8 %t25, %i
  %t27 = mul i8 %t26, %i
  %t28 = mul i8 %t27, %i
  %t29 = mul i8 %t28, %i
  %t30 = mul i8 %t29, %i
  %t31 = mul i8 %t30, %i
  %t32 = mul i8 %t31, %i
  %t33 = mul i8 %t32, %i
  %t34 = mul i8 %t33, %i
  %t35 = mul i8 %t34, %i
  store i8 %t35, ptr %p
  br label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
