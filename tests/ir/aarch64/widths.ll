; RUN: assay compile %s --target aarch64 -S | FileCheck %s
; RUN: assay diff %s
; Integers that are wider or narrower than a register.

; CHECK-LABEL: full_product:
; CHECK-DAG: umulh
; CHECK-DAG: mul
define i128 @full_product(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %product = mul i128 %a, %b
  ret i128 %product
}

; The bits above the width must not reach the result.
; CHECK-LABEL: odd_shift:
; CHECK: {{sbfx|sbfm}}
define i13 @odd_shift(i13 %x, i13 %y) {
  %sum = add i13 %x, %y
  %shifted = ashr i13 %sum, 3
  ret i13 %shifted
}

define i200 @wide_quotient(i200 %x, i200 %y) {
  %quotient = sdiv i200 %x, %y
  %turned = call i200 @llvm.fshl.i200(i200 %quotient, i200 %x, i200 %y)
  ret i200 %turned
}

define double @wide_to_double(i77 %x, i77 %y) {
  %least = call i77 @llvm.smin.i77(i77 %x, i77 %y)
  %real = sitofp i77 %least to double
  ret double %real
}

define i3 @odd_saturation(i3 %x, i3 %y) {
  %sum = call i3 @llvm.sadd.sat.i3(i3 %x, i3 %y)
  %zeros = call i3 @llvm.ctlz.i3(i3 %sum, i1 false)
  ret i3 %zeros
}

; CHECK-LABEL: pair_in_struct:
; CHECK: mov x0, x4
define i64 @pair_in_struct(i32 %first, { i128, i64 } %x) {
  %last = extractvalue { i128, i64 } %x, 1
  ret i64 %last
}
