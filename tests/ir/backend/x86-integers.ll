; RUN: assay compile %s -O1 --target x86_64 -S --verify | FileCheck %s
; RUN: assay diff %s
; One instruction does the work of two.

; CHECK-LABEL: quotient_and_remainder:
; CHECK: idiv
; CHECK-NOT: div
; CHECK: ret
define i32 @quotient_and_remainder(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %r = srem i32 %x, %y
  %both = xor i32 %q, %r
  ret i32 %both
}

; CHECK-LABEL: mixed_signs:
; CHECK-COUNT-2: div
define i32 @mixed_signs(i32 %x, i32 %y) {
  %q = sdiv i32 %x, %y
  %r = urem i32 %x, %y
  %both = xor i32 %q, %r
  ret i32 %both
}

; CHECK-LABEL: multiply_add:
; CHECK-NOT: imul
; CHECK: mul
; CHECK-NOT: mul
; CHECK: adc
define i128 @multiply_add(i64 %x, i64 %y, i64 %z) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %c = zext i64 %z to i128
  %product = mul i128 %a, %b
  %sum = add i128 %product, %c
  ret i128 %sum
}

; CHECK-LABEL: borrow:
; CHECK: sbb
define i32 @borrow(i32 %x, i16 %y, i16 %z) {
  %above = icmp ugt i16 %y, %z
  %one = zext i1 %above to i32
  %less = sub i32 %x, %one
  ret i32 %less
}

; CHECK-LABEL: bits:
; CHECK: bts
; CHECK: btr
define i64 @bits(i64 %x, i64 %m, i64 %n) {
  %m6 = and i64 %m, 63
  %n6 = and i64 %n, 63
  %first = shl i64 1, %m6
  %set = or i64 %x, %first
  %second = shl i64 1, %n6
  %others = xor i64 %second, -1
  %cleared = and i64 %set, %others
  ret i64 %cleared
}

; CHECK-LABEL: highest_bit:
; CHECK-NEXT: bsr
; CHECK-NEXT: ret
define i32 @highest_bit(i32 %x) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 true)
  %r = xor i32 %zeros, 31
  ret i32 %r
}

; CHECK-LABEL: bit_length:
; CHECK-NEXT: bsr
; CHECK-NOT: xor
; CHECK: ret
define i64 @bit_length(i64 %x) {
  %zeros = call i64 @llvm.ctlz.i64(i64 %x, i1 true)
  %r = sub i64 64, %zeros
  ret i64 %r
}

declare i32 @llvm.ctlz.i32(i32, i1)
declare i64 @llvm.ctlz.i64(i64, i1)
