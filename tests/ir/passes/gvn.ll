; RUN: assay opt %s --verify --passes gvn | FileCheck %s
; RUN: keeps gvn %s

declare void @llvm.experimental.guard(i1, ...)

; CHECK-LABEL: @flags_intersect(
; CHECK: %a = add nuw i8 %x, %y
; CHECK-NEXT: xor i8 %a, %a
define i8 @flags_intersect(i8 %x, i8 %y) {
  %a = add nuw nsw i8 %x, %y
  %b = add nuw i8 %y, %x
  %v = xor i8 %a, %b
  ret i8 %v
}

; CHECK-LABEL: @order_matters(
; CHECK: xor i8 %a, %b
define i8 @order_matters(i8 %x, i8 %y) {
  %a = sub i8 %x, %y
  %b = sub i8 %y, %x
  %v = xor i8 %a, %b
  ret i8 %v
}

; CHECK-LABEL: @implied(
; CHECK: below:
; CHECK-NEXT: ret i1 true
; CHECK: other:
; CHECK-NEXT: icmp
define i1 @implied(i8 %x, i8 %y) {
entry:
  %c = icmp ult i8 %x, %y
  br i1 %c, label %below, label %other
below:
  %differ = icmp ne i8 %y, %x
  ret i1 %differ
other:
  %signed = icmp sge i8 %x, %y
  ret i1 %signed
}

; CHECK-LABEL: @only_under_the_edge(
; CHECK: small:
; CHECK-NEXT: store i1 true
; CHECK: join:
; CHECK-NEXT: icmp ult i8 %x, 20
define i1 @only_under_the_edge(i8 %x, ptr %p) {
entry:
  %c = icmp ult i8 %x, 10
  br i1 %c, label %small, label %join
small:
  %inside = icmp ult i8 %x, 20
  store i1 %inside, ptr %p
  br label %join
join:
  %outside = icmp ult i8 %x, 20
  ret i1 %outside
}

; CHECK-LABEL: @equal_integers(
; CHECK: ret i8 8
define i8 @equal_integers(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 7, label %seven ]
seven:
  %v = add i8 %x, 1
  ret i8 %v
other:
  ret i8 0
}

; -0.0 equals 0.0.
; CHECK-LABEL: @equal_floats(
; CHECK: ret float %x
define float @equal_floats(float %x) {
entry:
  %c = fcmp oeq float %x, 0.0
  br i1 %c, label %zero, label %other
zero:
  ret float %x
other:
  ret float 1.0
}

; CHECK-LABEL: @signless_division(
; CHECK: urem i8 %x, 7
; CHECK: srem i8 %x, 7
define i8 @signless_division(i8 %x) {
entry:
  %c = icmp sgt i8 %x, 0
  br i1 %c, label %positive, label %other
positive:
  %a = srem i8 %x, 7
  ret i8 %a
other:
  %b = srem i8 %x, 7
  ret i8 %b
}

; CHECK-LABEL: @guards(
; CHECK: guard(i1 %ten)
; CHECK-NOT: guard(i1 %twenty)
; CHECK: guard(i1 %five)
define void @guards(i8 %x) {
  %ten = icmp ult i8 %x, 10
  call void (i1, ...) @llvm.experimental.guard(i1 %ten) [ "deopt"(i8 %x) ]
  %twenty = icmp ult i8 %x, 20
  call void (i1, ...) @llvm.experimental.guard(i1 %twenty) [ "deopt"(i8 %x) ]
  %five = icmp ult i8 %x, 5
  call void (i1, ...) @llvm.experimental.guard(i1 %five) [ "deopt"(i8 %x) ]
  ret void
}

declare i8 @pure(i8) memory(none) nounwind willreturn
declare i8 @reads(i8) memory(read) nounwind willreturn
declare void @both(i8, i8)

; CHECK-LABEL: @commuted(
; CHECK: @both(i8 %a, i8 %a)
define void @commuted(i8 %x, i8 %y) {
  %a = add i8 %x, %y
  %b = add i8 %y, %x
  call void @both(i8 %a, i8 %b)
  ret void
}

; CHECK-LABEL: @pure_calls(
; CHECK: @both(i8 %a, i8 %a)
define void @pure_calls(i8 %x) {
  %a = call i8 @pure(i8 %x)
  %b = call i8 @pure(i8 %x)
  call void @both(i8 %a, i8 %b)
  ret void
}

; CHECK-LABEL: @assumed(
; CHECK: ret i1 true
define i1 @assumed(i8 %x) {
  %small = icmp ult i8 %x, 4
  call void @llvm.assume(i1 %small)
  %c = icmp ult i8 %x, 9
  ret i1 %c
}

; CHECK-LABEL: @assumed_twice(
; CHECK-NEXT: @llvm.assume
; CHECK-NEXT: ret void
define void @assumed_twice(i1 %c) {
  call void @llvm.assume(i1 %c)
  call void @llvm.assume(i1 %c)
  ret void
}

; CHECK-LABEL: @switch_case(
; CHECK: ret i8 15
define i8 @switch_case(i8 %x) {
entry:
  switch i8 %x, label %other [ i8 3, label %three ]
three:
  %v = mul i8 %x, 5
  ret i8 %v
other:
  ret i8 0
}

; CHECK-LABEL: @keep_twins_in_two_arms(
define i8 @keep_twins_in_two_arms(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = mul i8 %x, 3
  br label %join
right:
  %b = mul i8 %x, 3
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

; CHECK-LABEL: @keep_what_reads_memory(
define void @keep_what_reads_memory(ptr %p) {
  %a = load i8, ptr %p
  %b = call i8 @reads(i8 0)
  call void @both(i8 %a, i8 %b)
  %c = load i8, ptr %p
  %d = call i8 @reads(i8 0)
  call void @both(i8 %c, i8 %d)
  ret void
}

; CHECK-LABEL: @keep_allocas(
define i1 @keep_allocas() {
  %a = alloca i8
  %b = alloca i8
  %same = icmp eq ptr %a, %b
  ret i1 %same
}

; Equal addresses may belong to different objects.
; CHECK-LABEL: @keep_pointer_that_equals_another(
define ptr @keep_pointer_that_equals_another(ptr %p, ptr %q) {
entry:
  %same = icmp eq ptr %p, %q
  br i1 %same, label %left, label %right
left:
  ret ptr %p
right:
  ret ptr null
}

; CHECK-LABEL: @keep_division_that_may_be_negative(
define i8 @keep_division_that_may_be_negative(i8 %x) {
  %v = sdiv i8 %x, 3
  ret i8 %v
}
