; RUN: assay opt %s --verify --passes lower | FileCheck %s
; RUN: assay opt %s --verify --passes simplify | FileCheck %s --check-prefix=EARLY
; RUN: assay diff %s
; RUN: keeps lower %s

; Expansion hides a division from the analyses, so `simplify` leaves it.
; EARLY: sdiv i32 %x, 8

; CHECK-LABEL: @signed_by_a_power(
; CHECK-NOT: freeze
; CHECK: ashr
; CHECK-NOT: sdiv
define i32 @signed_by_a_power(i32 noundef %x, i32 %y) {
  %v = sdiv i32 %x, 8
  ret i32 %v
}

; The expansion reads its operand twice.
; CHECK-LABEL: @operand_may_be_undef(
; CHECK: freeze i32 %x
; CHECK-NOT: sdiv
define i32 @operand_may_be_undef(i32 %x, i32 %y) {
  %v = sdiv i32 %x, 8
  ret i32 %v
}

; CHECK-LABEL: @signed_remainder_by_a_power(
; CHECK: and i32 {{.*}}, -8
; CHECK-NOT: srem
define i32 @signed_remainder_by_a_power(i32 noundef %x, i32 %y) {
  %v = srem i32 %x, 8
  ret i32 %v
}

; CHECK-LABEL: @unsigned_by_a_power(
; CHECK: lshr i32 %x, 3
define i32 @unsigned_by_a_power(i32 noundef %x, i32 %y) {
  %v = udiv i32 %x, 8
  ret i32 %v
}

; CHECK-LABEL: @keep_variable_divisor(
define i32 @keep_variable_divisor(i32 noundef %x, i32 %y) {
  %v = udiv i32 %x, %y
  ret i32 %v
}

; The back end turns this one into a multiplication.
; CHECK-LABEL: @keep_other_constant(
define i32 @keep_other_constant(i32 noundef %x, i32 %y) {
  %v = sdiv i32 %x, 10
  ret i32 %v
}

; CHECK-LABEL: @keep_other_remainder(
define i32 @keep_other_remainder(i32 noundef %x, i32 %y) {
  %v = srem i32 %x, 10
  ret i32 %v
}

; Its bits are those of a power of two, but it is negative.
; CHECK-LABEL: @least_divisor(
; CHECK: icmp eq i32 %x, -2147483648
define i32 @least_divisor(i32 noundef %x, i32 %y) {
  %v = sdiv i32 %x, -2147483648
  ret i32 %v
}

; CHECK-LABEL: @ordinary_rules(
; CHECK-NEXT: ret i32 %x
define i32 @ordinary_rules(i32 %x) {
  %v = add i32 %x, 0
  ret i32 %v
}
