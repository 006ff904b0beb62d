; RUN: assay opt --passes ranges %s | FileCheck %s
; RUN: assay diff %s

; CHECK-LABEL: @below_a_branch(
; CHECK: small:
; CHECK-NEXT: udiv i32 %x, 7
; CHECK-NEXT: add nuw nsw i32
; CHECK-NEXT: zext nneg i32
; CHECK: large:
; CHECK-NEXT: sdiv i32 %x, 7
; CHECK-NEXT: add nsw i32
; CHECK-NEXT: sext i32
define i64 @below_a_branch(i32 %x) {
entry:
  %c = icmp ult i32 %x, 1000
  br i1 %c, label %small, label %large
small:
  %q = sdiv i32 %x, 7
  %s = add i32 %q, 5
  %w = sext i32 %s to i64
  ret i64 %w
large:
  %q2 = sdiv i32 %x, 7
  %s2 = add i32 %q2, 5
  %w2 = sext i32 %s2 to i64
  ret i64 %w2
}

; CHECK-LABEL: @settles_compare(
; CHECK: ret i1 true
define i1 @settles_compare(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %product = mul i32 %x, %y
  %c = icmp slt i32 %product, 65026
  ret i1 %c
}

; CHECK-LABEL: @one_too_low(
; CHECK: ret i1 %c
define i1 @one_too_low(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %product = mul i32 %x, %y
  %c = icmp slt i32 %product, 65025
  ret i1 %c
}

; CHECK-LABEL: @counter(
; CHECK: zext nneg i8 %i
; CHECK: sext i8 %wraps
define i16 @counter(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %wraps = phi i8 [ 0, %entry ], [ %on, %loop ]
  %next = add nsw i8 %i, 1
  %on = add i8 %wraps, 3
  %more = icmp slt i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  %a = sext i8 %i to i16
  %b = sext i8 %wraps to i16
  %r = mul i16 %a, %b
  ret i16 %r
}

; CHECK-LABEL: @mask_nobody_reads(
; CHECK: add i32 %x, %y
define i8 @mask_nobody_reads(i32 %x, i32 %y) {
  %low = and i32 %x, 255
  %sum = add i32 %low, %y
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; CHECK-LABEL: @mask_that_a_flag_reads(
; CHECK: add nuw i32 %low, %y
define i8 @mask_that_a_flag_reads(i32 %x, i32 %y) {
  %low = and i32 %x, 255
  %sum = add nuw i32 %low, %y
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; CHECK-LABEL: @sign_nobody_reads(
; CHECK: zext i8 %x
define i32 @sign_nobody_reads(i8 %x, i32 %y) {
  %wide = sext i8 %x to i32
  %mixed = xor i32 %wide, %y
  %r = and i32 %mixed, 15
  ret i32 %r
}
