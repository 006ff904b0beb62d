; RUN: assay opt %s --passes licm --verify | FileCheck %s
; RUN: assay diff %s
; Invariant code leaves the loop, and memory at an invariant address stays in a register.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer
@total = global i32 0

; A product of invariants is hoisted.
; CHECK-LABEL: @arithmetic(
; CHECK: mul
; CHECK: loop:
define void @arithmetic(i32 %x, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %square = mul i32 %x, %x
  store i32 %square, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A division that may not run is not.
; CHECK-LABEL: @guarded_division(
; CHECK: divide:
; CHECK-NEXT: udiv
define void @guarded_division(i32 %x, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %at = getelementptr i32, ptr @a, i64 %i
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %join, label %divide
divide:
  %part = udiv i32 1000, %x
  store i32 %part, ptr %at
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Nothing in the loop writes @total.
; CHECK-LABEL: @load(
; CHECK: load
; CHECK: loop:
define void @load(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr @total
  store i32 %x, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; %p may point into @a.
; CHECK-LABEL: @clobbered_load(
; CHECK: loop:
; CHECK: load
define void @clobbered_load(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The sum is loaded before the loop and stored after it.
; CHECK-LABEL: @promotion(
; CHECK: load i32, ptr @total
; CHECK: loop:
; CHECK-NOT: store
; CHECK: exit:
; CHECK-NEXT: store
define void @promotion(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr @total
  %new = add i32 %old, %x
  store i32 %new, ptr @total
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Here the loop may read its own sum.
; CHECK-LABEL: @aliased_sum(
; CHECK: store
; CHECK: exit:
define void @aliased_sum(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %old = load i32, ptr %p
  %new = add i32 %old, %x
  store i32 %new, ptr %p
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A store that may never run is not added to the exit.
; CHECK-LABEL: @conditional_store(
; CHECK: write:
; CHECK-NEXT: store
define void @conditional_store(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %join, label %write
write:
  store i32 %x, ptr @total
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i64 @pure(ptr dereferenceable(8)) willreturn nounwind memory(none)

; CHECK-LABEL: @argument_lives_inside(
; CHECK: call void @llvm.lifetime.start
; CHECK-NEXT: call i64 @pure
define i64 @argument_lives_inside(i8 %count) {
entry:
  %slot = alloca i64
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %result = call i64 @pure(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i64 %result
}
