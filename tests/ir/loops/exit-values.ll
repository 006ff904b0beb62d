; RUN: assay opt %s --passes exit-values,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps exit-values %s
; What a loop leaves behind is its closed form at the trip count, and an idle loop then goes.

@sink = global i32 0

; k = 1; k += 2*i + 100
; CHECK-LABEL: @polynomial(
; CHECK-NOT: phi
; CHECK: ret i32 19901
define i32 @polynomial(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  %wide = sext i8 %i to i32
  %twice = shl i32 %wide, 1
  %term = add i32 %twice, 100
  %next = add i32 %k, %term
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; k += i*i has no closed form here.
; CHECK-LABEL: @squares(
; CHECK: phi
define i32 @squares(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  %wide = sext i8 %i to i32
  %term = mul i32 %wide, %wide
  %next = add i32 %k, %term
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; k = 1 - k is chosen by the parity of the count, and is 0 if the loop is never entered.
; CHECK-LABEL: @parity(
; CHECK-NOT: phi
; CHECK: ret i32
define i32 @parity(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = sub i32 1, %k
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; MIN / 2^31
; CHECK-LABEL: @halving(
; CHECK-NOT: phi
; CHECK: ret i32 -1
define i32 @halving(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ -2147483648, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 31
  br i1 %more, label %body, label %exit
body:
  %next = sdiv i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; MIN / 2^32
; CHECK-LABEL: @halving_once_more(
; CHECK-NOT: phi
; CHECK: ret i32 0
define i32 @halving_once_more(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ -2147483648, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 32
  br i1 %more, label %body, label %exit
body:
  %next = sdiv i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; 2^32 + 5
; CHECK-LABEL: @doubling(
; CHECK-NOT: phi
; CHECK: ret i32 5
define i32 @doubling(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 32
  br i1 %more, label %body, label %exit
body:
  %next = mul i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  %plus = add i32 %k, 5
  ret i32 %plus
}

; The value is known, but the loop must stay.
; CHECK-LABEL: @with_effect(
; CHECK: store volatile
; CHECK: ret i32 300
define i32 @with_effect(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  store volatile i32 %k, ptr @sink
  %next = add i32 %k, 3
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; It never ends if n is 127.
; CHECK-LABEL: @perhaps_endless(
; CHECK: phi i8
define i32 @perhaps_endless(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp sle i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %k, 3
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 0
}

declare void @may_exit() memory(none) nounwind

; CHECK-LABEL: @idle_counted_loop(
; CHECK-NOT: phi
; CHECK: ret void
define void @idle_counted_loop(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @idle_loop_that_must_end(
; CHECK-NOT: load
; CHECK: ret void
define void @idle_loop_that_must_end(ptr %p) mustprogress {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p
  %zero = icmp eq i8 %v, 0
  br i1 %zero, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @idle_nest(
; CHECK-NOT: phi
; CHECK: ret void
define void @idle_nest(i8 %n) {
entry:
  br label %outer
outer:
  %j = phi i8 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i8 [ 0, %outer ], [ %i.next, %inner ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, 9
  br i1 %more, label %inner, label %latch
latch:
  %j.next = add nuw i8 %j, 1
  %again = icmp ult i8 %j.next, %n
  br i1 %again, label %outer, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_loaded_value(
define i8 @keep_loaded_value(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  %v = load i8, ptr %at
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %v
}

; CHECK-LABEL: @keep_call_that_may_exit(
define void @keep_call_that_may_exit(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  call void @may_exit()
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_two_exits(
define i8 @keep_two_exits(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %at = getelementptr inbounds i8, ptr %p, i8 %i
  %v = load i8, ptr %at
  %found = icmp eq i8 %v, 0
  br i1 %found, label %early, label %latch
latch:
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
early:
  ret i8 -1
}

; CHECK-LABEL: @keep_counter_that_may_wrap(
define i8 @keep_counter_that_may_wrap(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ule i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i.next
}

; The loop has to run anyway.
; CHECK-LABEL: @keep_costly_closed_form(
define i8 @keep_costly_closed_form(i8 %n, i8 %a, i8 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i8 [ 0, %entry ], [ %sum.next, %loop ]
  %term = mul i8 %i, %a
  %more.term = add i8 %term, %b
  %sum.next = add i8 %sum, %more.term
  store volatile i8 %sum, ptr %p
  %i.next = add nuw i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %sum.next
}
