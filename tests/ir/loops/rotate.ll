; RUN: assay opt %s --passes rotate,cfg --verify | FileCheck %s
; RUN: assay diff %s
; RUN: keeps rotate %s

; The test is copied before the loop, which then has one block.
; CHECK-LABEL: @sum(
; CHECK: icmp ult i8 0, %n
; CHECK: body:
; CHECK-NOT: {{^[a-z]}}
; CHECK: br i1 %more{{.*}}, label %body,
define i8 @sum(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi i8 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = xor i8 %sum, %i
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i8 %sum
}

; A loop that already tests last is left alone.
; CHECK-LABEL: @rotated(
; CHECK: icmp
; CHECK-NOT: icmp
define i8 @rotated(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
}

declare void @effect()

; CHECK-LABEL: @header_value_used_below(
; CHECK: load i8
; CHECK: load i8
; CHECK: exit:
; CHECK: phi i8
define i8 @header_value_used_below(i8 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %v = load i8, ptr %p
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  store i8 %i, ptr %p
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i8 %v
}

; CHECK-LABEL: @value_used_where_two_exits_meet(
; CHECK: icmp ult i8 0, %n
; CHECK: done:
; CHECK-NEXT: phi i8
define i8 @value_used_where_two_exits_meet(i8 %n, i8 %stop) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %found = icmp eq i8 %i, %stop
  br i1 %found, label %early, label %latch
latch:
  %i.next = add i8 %i, 1
  br label %loop
early:
  br label %done
exit:
  br label %done
done:
  ret i8 %i
}

; CHECK-LABEL: @mustprogress_moves_to_the_new_latch(
; CHECK: icmp ult i8 0, %n
; CHECK: br i1 {{.*}}, !llvm.loop
define void @mustprogress_moves_to_the_new_latch(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add i8 %i, 1
  br label %loop, !llvm.loop !0
exit:
  ret void
}

; CHECK-LABEL: @keep_large_header(
define i8 @keep_large_header(i8 %n, i8 %x) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %t0 = add i8 %x, %x
  %t1 = add i8 %t0, %x
  %t2 = add i8 %t1, %x
  %t3 = add i8 %t2, %x
  %t4 = add i8 %t3, %x
  %t5 = add i8 %t4, %x
  %t6 = add i8 %t5, %x
  %t7 = add i8 %t6, %x
  %t8 = add i8 %t7, %x
  %t9 = add i8 %t8, %x
  %t10 = add i8 %t9, %x
  %t11 = add i8 %t10, %x
  %t12 = add i8 %t11, %x
  %t13 = add i8 %t12, %x
  %t14 = add i8 %t13, %x
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i8 %t14
}

; CHECK-LABEL: @keep_header_with_an_alloca(
define void @keep_header_with_an_alloca(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %slot = alloca i8
  %more = icmp ult i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @keep_header_that_switches(
define void @keep_header_that_switches(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %i.next, %body ]
  switch i8 %i, label %body [ i8 0, label %exit ]
body:
  %i.next = add i8 %i, -1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @keep_header_that_does_not_exit(
define void @keep_header_that_does_not_exit(i8 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %latch ]
  br i1 %c, label %work, label %test
work:
  call void @effect()
  br label %test
test:
  %more = icmp ult i8 %i, %n
  br i1 %more, label %latch, label %exit
latch:
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
