; RUN: assay opt %s --verify --passes sccp | FileCheck %s

; CHECK-LABEL: @edge_that_never_runs(
; CHECK: ret i8 1
define i8 @edge_that_never_runs(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i8 [ 1, %entry ], [ %y, %latch ]
  %odd = icmp ne i8 %x, 1
  br i1 %odd, label %change, label %latch
change:
  br label %latch
latch:
  %y = phi i8 [ 2, %change ], [ %x, %loop ]
  br i1 %again, label %loop, label %done
done:
  ret i8 %y
}

; CHECK-LABEL: @edge_that_runs(
; CHECK: ret i8 %y
define i8 @edge_that_runs(i1 %again, i1 %odd) {
entry:
  br label %loop
loop:
  %x = phi i8 [ 1, %entry ], [ %y, %latch ]
  br i1 %odd, label %change, label %latch
change:
  br label %latch
latch:
  %y = phi i8 [ 2, %change ], [ %x, %loop ]
  br i1 %again, label %loop, label %done
done:
  ret i8 %y
}

; CHECK-LABEL: @undef_or_constant(
; CHECK-NEXT: ret i8 5
define i8 @undef_or_constant(i1 %c) {
  %v = select i1 %c, i8 undef, i8 5
  ret i8 %v
}

; Poison is not among the values of undef.
; CHECK-LABEL: @undef_or_poison(
; CHECK-NEXT: ret i8 undef
define i8 @undef_or_poison(i1 %c) {
  %v = select i1 %c, i8 undef, i8 poison
  ret i8 %v
}
