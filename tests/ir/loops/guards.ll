; RUN: assay opt %s --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps loop-guards %s
; Guards that -O2 takes out of nests, and guards on memory.

@tag = global i8 0
@cells = global [256 x i8] zeroinitializer

declare void @llvm.experimental.guard(i1, ...)

; CHECK-LABEL: @nest(
; CHECK-NOT: phi
; CHECK: guard(i1 %ok) [ "deopt"(i8 0, i8 0) ]
; CHECK-NOT: experimental.guard
define void @nest(i1 %ok, i8 %n) {
entry:
  br label %outer
outer:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br label %inner
inner:
  %j = phi i8 [ 0, %outer ], [ %j.next, %inner ]
  call void (i1, ...) @llvm.experimental.guard(i1 %ok) [ "deopt"(i8 %i, i8 %j) ]
  store volatile i8 %j, ptr @tag
  %j.next = add i8 %j, 1
  %again = icmp ult i8 %j.next, %n
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %outer, label %exit
exit:
  ret void
}

; The load may not move above the first guard, yet it and its guard leave the loop.
; CHECK-LABEL: @unchanged(
; CHECK: "deopt"(i8 2, i64 0)
; CHECK: phi
; CHECK-NOT: "deopt"(i8 2
define void @unchanged(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr @cells, i64 %i
  %cell = load i8, ptr %at
  %small = icmp ult i8 %cell, 250
  call void (i1, ...) @llvm.experimental.guard(i1 %small) [ "deopt"(i8 1, i64 %i) ]
  %seen = load i8, ptr %p
  %ok = icmp ne i8 %seen, 3
  call void (i1, ...) @llvm.experimental.guard(i1 %ok) [ "deopt"(i8 2, i64 %i) ]
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Here the loop may change what is loaded.
; CHECK-LABEL: @changed(
; CHECK: "deopt"(i8 2, i64 0)
; CHECK: phi
; CHECK: "deopt"(i8 2
define void @changed(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i8, ptr @cells, i64 %i
  %cell = load i8, ptr %at
  %small = icmp ult i8 %cell, 250
  call void (i1, ...) @llvm.experimental.guard(i1 %small) [ "deopt"(i8 1, i64 %i) ]
  %seen = load i8, ptr %p
  %ok = icmp ne i8 %seen, 3
  call void (i1, ...) @llvm.experimental.guard(i1 %ok) [ "deopt"(i8 2, i64 %i) ]
  store i8 3, ptr %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_guard_on_the_counter(
define void @keep_guard_on_the_counter(i8 %n, i8 %limit) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %fits = icmp ult i8 %i, %limit
  call void (i1, ...) @llvm.experimental.guard(i1 %fits) [ "deopt"() ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_guard_under_a_branch(
define void @keep_guard_under_a_branch(i8 %n, i1 %c, i1 %fine) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  call void (i1, ...) @llvm.experimental.guard(i1 %fine) [ "deopt"() ]
  br label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_loop_that_cannot_be_copied(
define void @keep_loop_that_cannot_be_copied(i8 %n, i1 %fine) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %slot = alloca i8
  call void (i1, ...) @llvm.experimental.guard(i1 %fine) [ "deopt"() ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
