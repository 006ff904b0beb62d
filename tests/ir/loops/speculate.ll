; RUN: assay opt %s --passes speculate --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps speculate %s

declare void @effect()

; CHECK-LABEL: @pointer_that_a_store_might_change(
; CHECK: load ptr, ptr %list
; CHECK: icmp ule
; CHECK-COUNT-2: store i32
define void @pointer_that_a_store_might_change(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The first iteration may load something else, even poison.
; CHECK-LABEL: @count_that_a_store_might_change(
; CHECK: load i64, ptr %count
; CHECK-NEXT: freeze
; CHECK-COUNT-2: store i32
define void @count_that_a_store_might_change(ptr %p, ptr %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %n = load i64, ptr %count
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @index_that_might_wrap(
; CHECK: icmp ule i64 {{.*}}, 4294967295
; CHECK-COUNT-2: store i32
define void @index_that_might_wrap(i32 %n, i32 %first, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = add i32 %i, %first
  %wide = zext i32 %k to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  store i32 0, ptr %at
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_linear_already(
define void @keep_linear_already(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_short(
define void @keep_short(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, 4
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_call(
define void @keep_call(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  call void @effect()
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_volatile(
define void @keep_volatile(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store volatile i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_scattered_store(
define void @keep_scattered_store(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = mul i64 %i, %i
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_conditional_load(
define void @keep_conditional_load(i64 %n, ptr %list, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  %p = load ptr, ptr %list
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

; CHECK-LABEL: @keep_two_exits(
define void @keep_two_exits(i64 %n, ptr %list, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  br i1 %c, label %early, label %latch
latch:
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
early:
  ret void
}

; CHECK-LABEL: @keep_without_a_store(
define i32 @keep_without_a_store(i64 %n, ptr %list) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %p = load ptr, ptr %list
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %v
}
