; RUN: assay opt %s --verify --passes tail-recursion | FileCheck %s
; RUN: keeps tail-recursion %s

; CHECK-LABEL: define i8 @factorial(
; CHECK-NOT: call
; CHECK: phi i8 [ 1,
define i8 @factorial(i8 %n) {
entry:
  %stop = icmp eq i8 %n, 0
  br i1 %stop, label %done, label %more
more:
  %less = sub i8 %n, 1
  %rest = call i8 @factorial(i8 %less)
  %product = mul nsw i8 %rest, %n
  br label %done
done:
  %v = phi i8 [ 1, %entry ], [ %product, %more ]
  ret i8 %v
}

; CHECK-LABEL: define i8 @alternating(
; CHECK: call i8 @alternating
define i8 @alternating(i8 %n) {
entry:
  %stop = icmp eq i8 %n, 0
  br i1 %stop, label %done, label %more
more:
  %less = sub i8 %n, 1
  %rest = call i8 @alternating(i8 %less)
  %difference = sub i8 %n, %rest
  ret i8 %difference
done:
  ret i8 0
}

; CHECK-LABEL: define i8 @frame_in_use(
; CHECK: call i8 @frame_in_use
define i8 @frame_in_use(ptr %p, i1 %stop) {
entry:
  %x = alloca i8
  store i8 1, ptr %x
  %old = load i8, ptr %p
  br i1 %stop, label %done, label %more
more:
  store i8 2, ptr %x
  %v = call i8 @frame_in_use(ptr %x, i1 true)
  ret i8 %v
done:
  ret i8 %old
}

declare i8 @twice() returns_twice

; CHECK-LABEL: @plain(
; CHECK: phi i8 [ %n, %entry ], [ %less, %step ]
; CHECK-NOT: call
define i8 @plain(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @plain(i8 %less)
  ret i8 %r
}

; CHECK-LABEL: @and_starts_from_all_ones(
; CHECK: phi i8 [ -1, %entry ]
; CHECK-NOT: call
define i8 @and_starts_from_all_ones(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @and_starts_from_all_ones(i8 %less)
  %v = and i8 %r, %n
  ret i8 %v
}

; CHECK-LABEL: @sum_loses_its_flags(
; CHECK: phi i8 [ 0, %entry ]
; CHECK-NOT: nsw
define i8 @sum_loses_its_flags(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @sum_loses_its_flags(i8 %less)
  %v = add nsw i8 %n, %r
  ret i8 %v
}

; CHECK-LABEL: @through_a_return_block(
; CHECK-NOT: call
define i8 @through_a_return_block(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %end, label %step
step:
  %half = lshr i8 %n, 1
  %r = call i8 @through_a_return_block(i8 %half)
  br label %end
end:
  %v = phi i8 [ 7, %entry ], [ %r, %step ]
  ret i8 %v
}

; CHECK-LABEL: @no_result(
; CHECK-NOT: call
define void @no_result(i8 %n, ptr %p) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %end, label %step
step:
  store i8 %n, ptr %p
  %half = lshr i8 %n, 1
  call void @no_result(i8 %half, ptr %p)
  ret void
end:
  ret void
}

; One accumulator serves one operation.
; CHECK-LABEL: @two_operations(
; CHECK: call i8
; CHECK-NOT: call i8
define i8 @two_operations(i8 %n, i1 %c) {
entry:
  br i1 %c, label %sum, label %product
sum:
  %a = call i8 @two_operations(i8 1, i1 false)
  %v = add i8 %a, %n
  ret i8 %v
product:
  %b = call i8 @two_operations(i8 2, i1 true)
  %w = mul i8 %b, %n
  ret i8 %w
}

; CHECK-LABEL: @keep_result_used_twice(
define i8 @keep_result_used_twice(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_result_used_twice(i8 %less)
  %v = mul i8 %r, %r
  ret i8 %v
}

; CHECK-LABEL: @keep_store_after_the_call(
define i8 @keep_store_after_the_call(i8 %n, ptr %p) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_store_after_the_call(i8 %less, ptr %p)
  store i8 %n, ptr %p
  ret i8 %r
}

; CHECK-LABEL: @keep_load_after_the_call(
define i8 @keep_load_after_the_call(i8 %n, ptr dereferenceable(1) %p) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_load_after_the_call(i8 %less, ptr %p)
  %x = load i8, ptr %p
  %v = add i8 %r, %x
  ret i8 %v
}

; CHECK-LABEL: @keep_division_after_the_call(
define i8 @keep_division_after_the_call(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_division_after_the_call(i8 %less)
  %x = udiv i8 9, %less
  %v = add i8 %r, %x
  ret i8 %v
}

; CHECK-LABEL: @keep_byval(
define i8 @keep_byval(i8 %n, ptr byval(i64) %p) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_byval(i8 %less, ptr byval(i64) %p)
  ret i8 %r
}

; CHECK-LABEL: @keep_variadic(
define i8 @keep_variadic(i8 %n, ...) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 (i8, ...) @keep_variadic(i8 %less)
  ret i8 %r
}

; CHECK-LABEL: @keep_replaceable(
define weak i8 @keep_replaceable(i8 %n) {
entry:
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_replaceable(i8 %less)
  ret i8 %r
}

; CHECK-LABEL: @keep_call_that_returns_twice(
define i8 @keep_call_that_returns_twice(i8 %n) {
entry:
  %again = call i8 @twice()
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_call_that_returns_twice(i8 %less)
  ret i8 %r
}

; CHECK-LABEL: @keep_guard(
define i8 @keep_guard(i8 %n, i1 %c) {
entry:
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  %done = icmp eq i8 %n, 0
  br i1 %done, label %base, label %step
base:
  ret i8 7
step:
  %less = add i8 %n, -1
  %r = call i8 @keep_guard(i8 %less, i1 %c)
  ret i8 %r
}

; CHECK-LABEL: @keep_call_of_another(
define i8 @keep_call_of_another(i8 %n) {
  %r = call i8 @plain(i8 %n)
  ret i8 %r
}
