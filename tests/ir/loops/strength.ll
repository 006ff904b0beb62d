; RUN: assay opt %s --passes strength,dce --verify | FileCheck %s
; RUN: assay diff %s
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
