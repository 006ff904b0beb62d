; RUN: assay opt %s --passes loop-idioms,exit-values --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps loop-idioms %s
; Loops that fill or copy become one call.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer

; Every byte is the same.
; CHECK-LABEL: @fill(
; CHECK: llvm.memset
; CHECK-NOT: phi
define void @fill(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 -1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Here they are not.
; CHECK-LABEL: @fill_with_one(
; CHECK-NOT: llvm.memset
; CHECK: store
define void @fill_with_one(i8 %n) {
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

; Two objects
; CHECK-LABEL: @copy(
; CHECK: llvm.memcpy
; CHECK-NOT: phi
define void @copy(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %from = getelementptr i32, ptr @b, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The source may overlap.
; CHECK-LABEL: @copy_from_anywhere(
; CHECK-NOT: llvm.mem
; CHECK: store
define void @copy_from_anywhere(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare void @effect()

; CHECK-LABEL: @variable_byte(
; CHECK: @llvm.memset.p0.i64(ptr {{.*}}, i8 %x
define void @variable_byte(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 %x, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @repeated_byte(
; CHECK: @llvm.memset.p0.i64(ptr {{.*}}, i8 -1
define void @repeated_byte(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 -1, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @backward(
; CHECK: @llvm.memset.p0.i64(ptr {{.*}}, i8 0, i64 400
define void @backward(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = sub i64 99, %i
  %at = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_short(
define void @keep_short(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_every_other(
define void @keep_every_other(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_varying_value(
define void @keep_varying_value(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i64, ptr %p, i64 %i
  store i64 %i, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_volatile(
define void @keep_volatile(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store volatile i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_two_stores(
define void @keep_two_stores(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  store i8 0, ptr %q
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_with_a_call(
define void @keep_with_a_call(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  call void @effect()
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_bits(
define void @keep_bits(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i1 false, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_copy_whose_value_is_used(
define i32 @keep_copy_whose_value_is_used(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %v, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}

; CHECK-LABEL: @keep_reversing_copy(
define void @keep_reversing_copy(i64 %n, ptr noalias %p, ptr noalias %q, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = sub i64 99, %i
  %from = getelementptr inbounds i32, ptr %q, i64 %k
  %v = load i32, ptr %from
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %v, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_conditional_store(
define void @keep_conditional_store(i64 %n, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  br label %latch
latch:
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_unknown_count(
define void @keep_unknown_count(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %square = mul i64 %i, %i
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %square, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
