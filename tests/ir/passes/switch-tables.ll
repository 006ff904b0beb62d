; RUN: assay opt %s --verify --passes switch-tables | FileCheck %s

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
