; RUN: assay opt %s --passes loop-idioms,exit-values --verify | FileCheck %s
; RUN: assay diff %s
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
