; RUN: assay opt %s --passes strength,dce --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps strength %s
; Addresses that no addressing mode can compute are stepped instead.

@a = global [4096 x i32] zeroinitializer

; The pointer also takes over the exit test.
; CHECK-LABEL: @column(
; CHECK: phi ptr
; CHECK-NOT: mul
; CHECK: icmp ne ptr
define void @column(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %row = mul i64 %i, 13
  %at = getelementptr i32, ptr @a, i64 %row
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A scaled index costs nothing.
; CHECK-LABEL: @row(
; CHECK-NOT: phi ptr
; CHECK: ret
define void @row(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @effect()

; CHECK-LABEL: @neighbours_share_a_pointer(
; CHECK: phi ptr
; CHECK-NOT: phi ptr
; CHECK: getelementptr i8, ptr {{.*}}, i64 4
define void @neighbours_share_a_pointer(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds [3 x i32], ptr %p, i64 %i
  store i32 0, ptr %at
  %second = getelementptr inbounds i8, ptr %at, i64 4
  store i32 1, ptr %second
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A stride that may be zero cannot end the loop.
; CHECK-LABEL: @variable_stride(
; CHECK: phi ptr
; CHECK-NOT: mul
; CHECK: icmp ult i64
define void @variable_stride(i64 %n, ptr %p, i64 %stride) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = mul i64 %i, %stride
  %at = getelementptr inbounds i8, ptr %p, i64 %k
  store i8 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @offset_goes_into_the_base(
; CHECK: getelementptr
; CHECK: loop:
; CHECK-NOT: phi ptr
; CHECK: getelementptr i32, ptr {{.*}}, i64 %i
define void @offset_goes_into_the_base(i64 %n, ptr %p, i64 %first) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = add i64 %i, %first
  %at = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @counter_that_is_stored_still_ends_the_loop(
; CHECK: phi ptr
; CHECK: icmp ult i64
define void @counter_that_is_stored_still_ends_the_loop(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds [3 x i64], ptr %p, i64 %i
  store i64 %i, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @call_may_leave_so_the_test_stays(
; CHECK: phi ptr
; CHECK: icmp ult i64
define void @call_may_leave_so_the_test_stays(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds [3 x i32], ptr %p, i64 %i
  store i32 0, ptr %at
  call void @effect()
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @conditional_access_gets_no_pointer(
; CHECK-NOT: phi ptr
; CHECK: getelementptr inbounds [3 x i32]
define void @conditional_access_gets_no_pointer(i64 %n, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %at = getelementptr inbounds [3 x i32], ptr %p, i64 %i
  store i32 0, ptr %at
  br label %latch
latch:
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_square(
define void @keep_square(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = mul i64 %i, %i
  %at = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_invariant_address(
define void @keep_invariant_address(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  store volatile i64 %i, ptr %p
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
