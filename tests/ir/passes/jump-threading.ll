; RUN: assay opt %s --verify --passes jump-threading,dce,cfg | FileCheck %s

declare void @event(i8)

; CHECK-LABEL: @decided_by_a_phi(
; CHECK: br i1 %c, label %yes, label %unknown
; CHECK: phi i8
define i8 @decided_by_a_phi(i1 %c, i8 %x) {
entry:
  br i1 %c, label %test, label %unknown
unknown:
  call void @event(i8 0)
  br label %test
test:
  %v = phi i8 [ 3, %entry ], [ %x, %unknown ]
  %small = icmp ult i8 %v, 5
  br i1 %small, label %yes, label %no
yes:
  ret i8 %v
no:
  ret i8 0
}

; CHECK-LABEL: @tested_twice(
; CHECK: br i1 %c
; CHECK-NOT: br i1
define void @tested_twice(i1 %c) {
entry:
  br i1 %c, label %first, label %test
first:
  call void @event(i8 1)
  br label %test
test:
  call void @event(i8 2)
  br i1 %c, label %second, label %done
second:
  call void @event(i8 3)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @loop_header(
; CHECK: entry:
; CHECK-NEXT: br label %header
define void @loop_header(i1 %again) {
entry:
  br label %header
header:
  %go = phi i1 [ true, %entry ], [ %again, %body ]
  br i1 %go, label %body, label %done
body:
  call void @event(i8 0)
  br label %header
done:
  ret void
}
