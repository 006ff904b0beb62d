; RUN: assay diff %s --optimizer cat | FileCheck %s
; A NaN's payload chooses between another NaN and an infinity, which the flag makes poison.
; CHECK: f: agree

define double @f(ptr %a0) {
b0:
  %v0 = call double @llvm.fmuladd.f64(double 0xFFF0000000000001, double 0.000000e+00, double 0.000000e+00)
  %v1 = call double @llvm.fmuladd.f64(double 0.000000e+00, double 0.000000e+00, double 0x7FF8000000000000)
  store double %v0, ptr %a0, align 8
  %v2 = bitcast double %v1 to i64
  %v3 = trunc i64 %v2 to i1
  %v4 = add i1 %v3, true
  %v5 = select ninf i1 %v4, double 0xFFF0000000000000, double %v0
  ret double %v5
}

declare double @llvm.fmuladd.f64(double, double, double)
