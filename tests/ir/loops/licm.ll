; RUN: assay opt %s --passes licm --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps licm %s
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

@level = global i8 0
declare void @may_exit() memory(none) nounwind
declare void @fill(ptr captures(none))
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
declare ptr @address() memory(none) nounwind willreturn

; CHECK-LABEL: @division_that_always_runs(
; CHECK: udiv
; CHECK: loop:
define void @division_that_always_runs(i8 %n, i8 %x, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %q = udiv i8 100, %x
  %v = add i8 %q, %i
  store volatile i8 %v, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; It now runs unasked, so it loses its !noundef.
; CHECK-LABEL: @conditional_load_of_a_global(
; CHECK: load i8, ptr @level, align 1{{$}}
; CHECK: loop:
define void @conditional_load_of_a_global(i8 %n, i1 %c, ptr noalias %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = load i8, ptr @level, !noundef !{}
  %w = add i8 %v, %i
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  store i8 %w, ptr %at
  br label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @call_that_only_reads(
; CHECK: call i8 @peek
; CHECK: loop:
define i8 @call_that_only_reads(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %v = call i8 @peek(ptr %p)
  %w = add i8 %v, %i
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %w
}

; CHECK-LABEL: @out_of_a_nest(
; CHECK: mul
; CHECK: outer:
define void @out_of_a_nest(i8 %n, i8 %x, ptr %p) {
entry:
  br label %outer
outer:
  %j = phi i8 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i.next, %inner ]
  %square = mul i8 %x, %x
  store volatile i8 %square, ptr %p
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 3
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i8 %j, 1
  %again = icmp ult i8 %j.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; Nobody else can see the added store.
; CHECK-LABEL: @conditional_store_to_a_local(
; CHECK: loop:
; CHECK-NOT: store
; CHECK: exit:
; CHECK: store
define i8 @conditional_store_to_a_local(i8 %n, i1 %c) {
entry:
  %slot = alloca i8
  store i8 0, ptr %slot
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  store i8 %i, ptr %slot
  br label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %v = load i8, ptr %slot
  ret i8 %v
}

; CHECK-LABEL: @keep_division_after_a_call_that_may_exit(
define void @keep_division_after_a_call_that_may_exit(i8 %n, i8 %x, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  call void @may_exit()
  %q = udiv i8 100, %x
  store volatile i8 %q, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_conditional_load(
define i8 @keep_conditional_load(i8 %n, i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %v = load i8, ptr %p
  br label %latch
latch:
  %w = phi i8 [ %v, %then ], [ 0, %loop ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %w
}

; CHECK-LABEL: @keep_volatile(
define void @keep_volatile(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %v = load volatile i8, ptr %p
  store volatile i8 %v, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_alloca(
define void @keep_alloca(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %slot = alloca i8
  call void @fill(ptr %slot)
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_call_that_gives_a_pointer(
define ptr @keep_call_that_gives_a_pointer(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %v = call ptr @address()
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %v
}

; CHECK-LABEL: @keep_store_before_a_call_that_may_exit(
define void @keep_store_before_a_call_that_may_exit(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr @level
  call void @may_exit()
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_store_read_at_another_width(
define i16 @keep_store_read_at_another_width(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %p
  %v = load i16, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i16 %v
}

; CHECK-LABEL: @keep_store_that_a_call_reads(
define i8 @keep_store_that_a_call_reads(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store i8 %i, ptr %p
  %v = call i8 @peek(ptr %p)
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %v
}

; CHECK-LABEL: @keep_store_of_an_aggregate(
define void @keep_store_of_an_aggregate(i8 %n, ptr %p, { i8, i8 } %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store { i8, i8 } %x, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; What an eighth of the iterations need stays where it is.
; CHECK-LABEL: @seldom_needed(
; CHECK: rare:
; CHECK-NEXT: mul
define void @seldom_needed(i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  switch i32 %i, label %latch [ i32 3, label %rare
                                i32 4, label %latch
                                i32 5, label %latch
                                i32 6, label %latch
                                i32 7, label %latch
                                i32 8, label %latch
                                i32 9, label %latch ]
rare:
  %product = mul i32 %x, %y
  store volatile i32 %product, ptr @total
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 12
  br i1 %more, label %loop, label %done
done:
  ret void
}
