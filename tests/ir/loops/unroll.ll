; RUN: assay opt %s --passes unroll,unroll-partly,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps unroll,unroll-partly %s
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

declare i8 @twice() returns_twice
declare void @step(i8)

; CHECK-LABEL: @nest(
; CHECK-NEXT: entry:
; CHECK-NEXT: store volatile i8 0
; CHECK-NEXT: store volatile i8 1
; CHECK-NEXT: store volatile i8 10
; CHECK-NEXT: store volatile i8 11
; CHECK-NEXT: ret void
define void @nest(ptr %p) {
entry:
  br label %outer
outer:
  %j = phi i8 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i.next, %inner ]
  %v = add i8 %i, %j
  store volatile i8 %v, ptr %p
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add i8 %j, 10
  %again = icmp ult i8 %j.next, 20
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @few_calls(
; CHECK: @step(i8 0)
; CHECK-NEXT: @step(i8 1)
; CHECK-NEXT: ret void
define void @few_calls() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  call void @step(i8 %i)
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @too_many_for_all_at_once(
; CHECK: phi
; CHECK-COUNT-4: store volatile
; CHECK: br i1
define void @too_many_for_all_at_once(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  store volatile i8 %i, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 33
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The third is the loop for what is left over.
; CHECK-LABEL: @middling_body_gets_two_copies(
; CHECK-COUNT-3: store volatile
; CHECK-NOT: store
define void @middling_body_gets_two_copies(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %t0 = mul i8 %i, %i
  %t1 = mul i8 %t0, %i
  %t2 = mul i8 %t1, %i
  %t3 = mul i8 %t2, %i
  %t4 = mul i8 %t3, %i
  %t5 = mul i8 %t4, %i
  %t6 = mul i8 %t5, %i
  %t7 = mul i8 %t6, %i
  store volatile i8 %t7, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_many_calls(
define void @keep_many_calls() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  call void @step(i8 %i)
  call void @step(i8 0)
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 30
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_large_body(
define void @keep_large_body(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %t0 = mul i8 %i, %i
  %t1 = mul i8 %t0, %i
  %t2 = mul i8 %t1, %i
  %t3 = mul i8 %t2, %i
  %t4 = mul i8 %t3, %i
  %t5 = mul i8 %t4, %i
  %t6 = mul i8 %t5, %i
  %t7 = mul i8 %t6, %i
  %t8 = mul i8 %t7, %i
  %t9 = mul i8 %t8, %i
  %t10 = mul i8 %t9, %i
  %t11 = mul i8 %t10, %i
  %t12 = mul i8 %t11, %i
  %t13 = mul i8 %t12, %i
  %t14 = mul i8 %t13, %i
  store volatile i8 %t14, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_call_that_returns_twice(
define void @keep_call_that_returns_twice() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %r = call i8 @twice()
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_branches(
define void @keep_branches(i8 %n, i1 %c, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %then, label %latch
then:
  store volatile i8 %i, ptr %p
  br label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_vectors(
define void @keep_vectors(i8 %n, <4 x i8> %x, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %v = add <4 x i8> %x, %x
  store volatile <4 x i8> %v, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_guard(
define void @keep_guard(i8 %n, i1 %fine) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  call void (i1, ...) @llvm.experimental.guard(i1 %fine) [ "deopt"() ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_few_rounds(
define void @keep_few_rounds(i3 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i3 [ 0, %entry ], [ %i.next, %loop ]
  store volatile i3 %i, ptr %p
  %i.next = add nuw i3 %i, 1
  %more = icmp ult i3 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_unknown_count(
define void @keep_unknown_count(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  %v = load i8, ptr %at
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %v
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
