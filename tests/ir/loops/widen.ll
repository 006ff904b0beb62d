; RUN: assay opt %s --passes widen,dce --verify | FileCheck %s
; RUN: assay diff %s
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
