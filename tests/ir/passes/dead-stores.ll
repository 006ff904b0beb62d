; RUN: assay opt %s --verify --passes dead-stores | FileCheck %s
; RUN: keeps dead-stores %s

declare void @llvm.experimental.guard(i1, ...)
declare void @look(ptr)

; CHECK-LABEL: @overwritten_on_both_arms(
; CHECK-NOT: store i8 1
define void @overwritten_on_both_arms(i1 %c, ptr %p) {
entry:
  store i8 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i8 2, ptr %p
  ret void
right:
  store i16 3, ptr %p
  ret void
}

; CHECK-LABEL: @overwritten_on_one_arm(
; CHECK: store i16 1
define void @overwritten_on_one_arm(i1 %c, ptr %p) {
entry:
  store i16 1, ptr %p
  br i1 %c, label %left, label %right
left:
  store i16 2, ptr %p
  ret void
right:
  store i8 3, ptr %p
  ret void
}

; CHECK-LABEL: @read_between(
; CHECK: store i8 1
define i8 @read_between(ptr %p, ptr %q) {
  store i8 1, ptr %p
  %v = load i8, ptr %q
  store i8 2, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @seen_by_a_side_exit(
; CHECK: store i8 1
define void @seen_by_a_side_exit(i1 %c, ptr %p) {
  store i8 1, ptr %p
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @frame_ends(
; CHECK: store i8 1
; CHECK-NOT: store i8 2
define void @frame_ends() {
  %x = alloca i8
  store i8 1, ptr %x
  call void @look(ptr %x)
  store i8 2, ptr %x
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NEXT: ret void
define void @never_read(i64 %i) {
  %a = alloca [4 x i8]
  %p = getelementptr i8, ptr %a, i64 %i
  store i8 1, ptr %p
  ret void
}

; Only the last iteration's store is overwritten.
; CHECK-LABEL: @other_iterations(
; CHECK: store i8 1
define void @other_iterations(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i8, ptr %a, i64 %i
  store i8 1, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  store i8 2, ptr %p
  ret void
}

declare void @may_exit() memory(none) nounwind
declare void @fill(ptr)

; CHECK-LABEL: @covered_by_a_wider_store(
; CHECK-NOT: store i8
; CHECK: store i32
define void @covered_by_a_wider_store(ptr %p) {
  %second = getelementptr inbounds i8, ptr %p, i64 1
  store i8 1, ptr %second
  store i32 2, ptr %p
  ret void
}

; CHECK-LABEL: @covered_by_a_fill(
; CHECK-NOT: memcpy
; CHECK: memset
define void @covered_by_a_fill(ptr %p, ptr noalias %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: @empty_fill(
; CHECK-NEXT: ret void
define void @empty_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 0, i1 false)
  ret void
}

; CHECK-LABEL: @lifetime_ends(
; CHECK-NOT: store
; CHECK: ret void
define void @lifetime_ends() {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @fill(ptr %slot)
  store i8 1, ptr %slot
  call void @llvm.lifetime.end.p0(ptr %slot)
  call void @fill(ptr null)
  ret void
}

; CHECK-LABEL: @unrelated_read_between(
; CHECK-NOT: store i8 1
; CHECK: store i8 2
define i8 @unrelated_read_between(ptr %p, ptr noalias %q) {
  store i8 1, ptr %p
  %v = load i8, ptr %q
  store i8 2, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_partly_covered(
define void @keep_partly_covered(ptr %p) {
  store i32 1, ptr %p
  store i16 2, ptr %p
  ret void
}

; CHECK-LABEL: @keep_volatile(
define void @keep_volatile(ptr %p) {
  store volatile i8 1, ptr %p
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @keep_before_a_call_that_may_exit(
define void @keep_before_a_call_that_may_exit(ptr %p) {
  store i8 1, ptr %p
  call void @may_exit()
  store i8 2, ptr %p
  ret void
}

; CHECK-LABEL: @keep_before_a_fill_of_unknown_size(
define void @keep_before_a_fill_of_unknown_size(ptr %p, i64 %n) {
  store i8 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret void
}

; CHECK-LABEL: @keep_what_a_copy_reads(
define void @keep_what_a_copy_reads(ptr %p, ptr %q) {
  store i8 1, ptr %p
  call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 8, i1 false)
  store i8 2, ptr %p
  ret void
}
