; RUN: assay opt %s --verify --passes dce | FileCheck %s
; RUN: keeps dce %s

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

declare void @effect()
declare void @observe(i8)

; CHECK-LABEL: @unused_values(
; CHECK-NEXT: ret void
define void @unused_values(i8 %x, ptr %p) {
  %quotient = udiv i8 7, %x
  %loaded = load i8, ptr %p
  %called = call i8 @pure(i8 %x)
  %slot = alloca i8
  ret void
}

; CHECK-LABEL: @switch_with_empty_arms(
; CHECK-NOT: switch
; CHECK: ret void
define void @switch_with_empty_arms(i8 %x) {
entry:
  switch i8 %x, label %done [ i8 0, label %zero i8 1, label %one ]
zero:
  br label %done
one:
  br label %done
done:
  ret void
}

; CHECK-LABEL: @keep_effects(
define void @keep_effects(ptr %p, i1 %c) {
  store i8 0, ptr %p
  %loaded = load volatile i8, ptr %p
  call void @llvm.assume(i1 %c)
  call void @effect()
  ret void
}

; CHECK-LABEL: @keep_branch_that_feeds_a_phi(
define i8 @keep_branch_that_feeds_a_phi(i1 %c) {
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

; It may not end.
; CHECK-LABEL: @keep_empty_loop(
define void @keep_empty_loop(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @keep_arms_that_part(
define i8 @keep_arms_that_part(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  ret i8 1
right:
  ret i8 2
}
