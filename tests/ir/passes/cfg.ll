; RUN: assay opt %s --verify --passes cfg | FileCheck %s

declare void @event(i8)

; CHECK-LABEL: @constant_switch(
; CHECK-NOT: switch
; CHECK: ret i8 20
define i8 @constant_switch() {
entry:
  switch i8 2, label %join [ i8 1, label %one  i8 2, label %two ]
one:
  br label %join
two:
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ 10, %one ], [ 20, %two ]
  ret i8 %v
}

; Only one of the two can go: the phi must tell the edges apart.
; CHECK-LABEL: @empty_arms(
; CHECK: br i1 %c
; CHECK-COUNT-1: br label %join
; CHECK-NOT: br label
; CHECK: phi
define i8 @empty_arms(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ 1, %left ], [ 2, %right ]
  ret i8 %v
}

; CHECK-LABEL: @consecutive_cases(
; CHECK: icmp ule i8 {{.*}}, 2
define i8 @consecutive_cases(i8 %x) {
entry:
  switch i8 %x, label %no [ i8 5, label %yes  i8 7, label %yes  i8 6, label %yes ]
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @cases_with_a_gap(
; CHECK: switch
define i8 @cases_with_a_gap(i8 %x) {
entry:
  switch i8 %x, label %no [ i8 5, label %yes  i8 7, label %yes ]
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @dead_end(
; CHECK-NOT: unreachable
define void @dead_end(i1 %c) {
entry:
  br i1 %c, label %never, label %done
never:
  unreachable
done:
  ret void
}

; CHECK-LABEL: @call_that_may_exit(
; CHECK: call void @event
define void @call_that_may_exit(i1 %c) {
entry:
  br i1 %c, label %leave, label %done
leave:
  call void @event(i8 0)
  unreachable
done:
  ret void
}

; CHECK-LABEL: @endless(
; CHECK: spin:
; CHECK-NEXT: br label %spin
define void @endless() {
entry:
  br label %spin
spin:
  br label %again
again:
  br label %spin
}
