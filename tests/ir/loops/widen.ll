; RUN: assay opt %s --passes widen,dce --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps widen %s
; A counter that is extended in the loop is replaced by a wide one.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer

; It cannot wrap.
; CHECK-LABEL: @signed(
; CHECK: loop:
; CHECK-NOT: sext
; CHECK-NOT: phi i32
; CHECK: icmp slt i64
define void @signed(i8 %n) {
entry:
  %count = zext i8 %n to i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = sext i32 %i to i64
  %at = getelementptr i32, ptr @a, i64 %wide
  store i32 1, ptr %at
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; This one does.
; CHECK-LABEL: @wrapping(
; CHECK: phi i8
; CHECK: zext i8 %k
define void @wrapping() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i8 [ 0, %entry ], [ %k.next, %loop ]
  %wide = zext i8 %k to i64
  %at = getelementptr i32, ptr @a, i64 %wide
  store i32 1, ptr %at
  %k.next = add i8 %k, 1
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, 300
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @unsigned(
; CHECK: zext i32 %n to i64
; CHECK: phi i64
; CHECK-NOT: zext
; CHECK: icmp ult i64
define void @unsigned(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 0, ptr %at
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @counter_plus_a_constant(
; CHECK: phi i64
; CHECK-NOT: sext
; CHECK: add i64 {{.*}}, 3
define void @counter_plus_a_constant(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = add nsw i32 %i, 3
  %wide = sext i32 %k to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 0, ptr %at
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @other_uses_get_a_truncation(
; CHECK: phi i64
; CHECK: trunc nuw i64
define void @other_uses_get_a_truncation(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 %i, ptr %at
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @comparison_with_a_variable_stays_narrow(
; CHECK: phi i64
; CHECK: %less = icmp ult i32
define void @comparison_with_a_variable_stays_narrow(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %v = load i32, ptr %at
  %less = icmp ult i32 %i, %v
  store i1 %less, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_without_an_extension(
define void @keep_without_an_extension(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  store volatile i32 %i, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_extension_to_32_bits(
define void @keep_extension_to_32_bits(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %wide = zext i8 %i to i32
  store volatile i32 %wide, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_variable_step(
define void @keep_variable_step(i32 %n, ptr %p, i32 %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %wide = zext i32 %i to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 0, ptr %at
  %i.next = add nuw i32 %i, %step
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_square(
define void @keep_square(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = mul nuw i32 %i, %i
  %wide = zext i32 %k to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 0, ptr %at
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
