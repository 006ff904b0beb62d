; RUN: assay opt %s --verify --passes dead-stores | FileCheck %s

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
