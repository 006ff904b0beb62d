; RUN: assay opt %s --verify --passes gvn | FileCheck %s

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
