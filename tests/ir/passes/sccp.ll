; RUN: assay opt %s --verify --passes sccp | FileCheck %s
; RUN: keeps sccp %s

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

declare i8 @unknown(i8)

; CHECK-LABEL: @constant_switch(
; CHECK-NOT: switch i8
; CHECK: ret i8 30
define i8 @constant_switch() {
entry:
  %k = add i8 1, 2
  switch i8 %k, label %other [ i8 3, label %three ]
three:
  br label %done
other:
  br label %done
done:
  %v = phi i8 [ 30, %three ], [ 0, %other ]
  ret i8 %v
}

; CHECK-LABEL: @select_on_a_constant(
; CHECK-NEXT: ret i8 5
define i8 @select_on_a_constant(i8 %x) {
  %c = icmp eq i8 1, 1
  %v = select i1 %c, i8 5, i8 %x
  ret i8 %v
}

; CHECK-LABEL: @select_of_equal_constants(
; CHECK-NEXT: ret i8 5
define i8 @select_of_equal_constants(i1 %c) {
  %five = add i8 2, 3
  %v = select i1 %c, i8 5, i8 %five
  ret i8 %v
}

; CHECK-LABEL: @constant_round_a_loop(
; CHECK-NOT: phi
; CHECK: ret i8 1
define i8 @constant_round_a_loop(i1 %again) {
entry:
  br label %loop
loop:
  %v = phi i8 [ 1, %entry ], [ %square, %loop ]
  %square = mul i8 %v, %v
  br i1 %again, label %loop, label %done
done:
  ret i8 %square
}

; CHECK-LABEL: @keep_counter(
define i8 @keep_counter(i1 %again) {
entry:
  br label %loop
loop:
  %v = phi i8 [ 1, %entry ], [ %next, %loop ]
  %next = add i8 %v, 1
  br i1 %again, label %loop, label %done
done:
  ret i8 %next
}

; CHECK-LABEL: @keep_select_of_two_constants(
define i8 @keep_select_of_two_constants(i1 %c) {
  %v = select i1 %c, i8 5, i8 6
  ret i8 %v
}

; CHECK-LABEL: @keep_load_and_call(
define i8 @keep_load_and_call(ptr %p) {
  store i8 1, ptr %p
  %v = load i8, ptr %p
  %w = call i8 @unknown(i8 1)
  %sum = add i8 %v, %w
  ret i8 %sum
}
