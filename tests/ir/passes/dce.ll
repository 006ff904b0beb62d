; RUN: assay opt %s --verify --passes dce | FileCheck %s

declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @may_not_return(i8) memory(none) nounwind

; CHECK-LABEL: @phi_cycle(
; CHECK-NOT: phi
; CHECK: br i1 %again
define void @phi_cycle(i1 %again) {
entry:
  br label %loop
loop:
  %x = phi i8 [ 0, %entry ], [ %y, %loop ]
  %y = add i8 %x, 1
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @nested_branches(
; CHECK-NOT: icmp
; CHECK: ret void
define void @nested_branches(i8 %x) {
entry:
  %outer = icmp ult i8 %x, 9
  br i1 %outer, label %test, label %done
test:
  %inner = icmp eq i8 %x, 3
  br i1 %inner, label %work, label %done
work:
  %v = call i8 @pure(i8 %x)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @branch_around_an_effect(
; CHECK: br i1 %c
; CHECK: call i8 @may_not_return
define void @branch_around_an_effect(i1 %c) {
entry:
  br i1 %c, label %work, label %done
work:
  %v = call i8 @may_not_return(i8 0)
  br label %done
done:
  ret void
}
