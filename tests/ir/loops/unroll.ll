; RUN: assay opt %s --passes unroll,unroll-partly,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; Short loops are replaced by their iterations, and small ones get a main loop.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer

declare void @event()

; Three iterations
; CHECK-LABEL: @three(
; CHECK-NOT: phi
; CHECK-COUNT-3: store
; CHECK-NOT: br 
; CHECK: ret
define void @three() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 7, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Four at a time, and then the rest
; CHECK-LABEL: @unknown(
; CHECK-COUNT-5: store
; CHECK-NOT: store
define void @unknown(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 7, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A call outweighs the test that would be saved.
; CHECK-LABEL: @with_call(
; CHECK: call
; CHECK-NOT: call
define void @with_call(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  call void @event()
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
