; RUN: assay opt %s --verify --passes switch-tables | FileCheck %s
; RUN: keeps switch-tables %s

; CHECK: constant [5 x i8] c"ABA?C"

; CHECK-LABEL: @gap_takes_the_default(
; CHECK-NOT: switch i8
; CHECK: load i8
define i8 @gap_takes_the_default(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 -1, label %a  i8 0, label %b  i8 1, label %a  i8 3, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %v = phi i8 [ 63, %entry ], [ 65, %a ], [ 66, %b ], [ 67, %c ]
  ret i8 %v
}

; CHECK-LABEL: @gap_without_a_constant(
; CHECK: switch i8
define i8 @gap_without_a_constant(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 -1, label %a  i8 0, label %b  i8 1, label %a  i8 3, label %c ]
a:
  br label %join
b:
  br label %join
c:
  br label %join
join:
  %v = phi i8 [ %x, %entry ], [ 65, %a ], [ 66, %b ], [ 67, %c ]
  ret i8 %v
}

declare void @effect()

; CHECK-LABEL: @negative_cases(
; CHECK: sub i8 %x, -2
; CHECK-NEXT: icmp ule i8 {{.*}}, 3
; CHECK: load i8
define i8 @negative_cases(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 -2, label %case0 i8 -1, label %case1 i8 0, label %case2 i8 1, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  ret i8 %v0
}

; CHECK-LABEL: @default_goes_elsewhere(
; CHECK: label %other
; CHECK: load i8
define i8 @default_goes_elsewhere(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %other [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
other:
  call void @effect()
  unreachable
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ]
  ret i8 %v0
}

; CHECK-LABEL: @one_table_for_each_phi(
; CHECK: load i8
; CHECK: load float
define i8 @one_table_for_each_phi(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  %v1 = phi float [ 1.0, %case0 ], [ 2.0, %case1 ], [ 4.0, %case2 ], [ 8.0, %case3 ], [ 0.0, %entry ]
  store float %v1, ptr %p
  ret i8 %v0
}

; CHECK-LABEL: @narrow_results(
; CHECK: load i8
; CHECK-NEXT: trunc i8 {{.*}} to i1
define i1 @narrow_results(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i1 [ true, %case0 ], [ false, %case1 ], [ false, %case2 ], [ true, %case3 ], [ false, %entry ]
  ret i1 %v0
}

; CHECK-LABEL: @keep_three_cases(
define i8 @keep_three_cases(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 0, %entry ]
  ret i8 %v0
}

; CHECK-LABEL: @keep_sparse(
define i8 @keep_sparse(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 100, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  ret i8 %v0
}

; CHECK-LABEL: @keep_variable_result(
define i8 @keep_variable_result(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ %x, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  ret i8 %v0
}

; CHECK-LABEL: @keep_case_with_an_effect(
define i8 @keep_case_with_an_effect(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  call void @effect()
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  ret i8 %v0
}

; CHECK-LABEL: @keep_pointers(
define ptr @keep_pointers(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi ptr [ null, %case0 ], [ null, %case1 ], [ null, %case2 ], [ null, %case3 ], [ %p, %entry ]
  ret ptr %v0
}

; CHECK-LABEL: @keep_five_phis(
define i8 @keep_five_phis(i8 %x, ptr %p) {
entry:
  switch i8 %x, label %join [ i8 0, label %case0 i8 1, label %case1 i8 2, label %case2 i8 3, label %case3 ]
case0:
  br label %join
case1:
  br label %join
case2:
  br label %join
case3:
  br label %join
join:
  %v0 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  %v1 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  %v2 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  %v3 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  %v4 = phi i8 [ 5, %case0 ], [ 9, %case1 ], [ 2, %case2 ], [ 7, %case3 ], [ 0, %entry ]
  store i8 %v1, ptr %p
  store i8 %v2, ptr %p
  store i8 %v3, ptr %p
  store i8 %v4, ptr %p
  ret i8 %v0
}
