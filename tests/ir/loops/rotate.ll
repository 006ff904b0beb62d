; RUN: assay opt %s --passes rotate,cfg --verify | FileCheck %s
; RUN: assay diff %s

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
