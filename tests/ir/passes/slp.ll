; RUN: assay opt %s --verify --passes slp,dce | FileCheck %s
; RUN: keeps slp %s

declare void @leave() memory(none)

; The second lane has its operands the other way round, and one flag fewer.
; CHECK-LABEL: @scaled(
; CHECK: load <2 x double>, ptr %p, align 8
; CHECK: fmul nnan <2 x double>
; CHECK-NEXT: store <2 x double> {{.*}}, ptr %out
; CHECK-NEXT: ret
define void @scaled(ptr noalias %out, ptr %p, double %s) {
  %p1 = getelementptr double, ptr %p, i64 1
  %out1 = getelementptr double, ptr %out, i64 1
  %x = load double, ptr %p
  %a = fmul nnan ninf double %x, %s
  store double %a, ptr %out
  %y = load double, ptr %p1
  %b = fmul nnan double %s, %y
  store double %b, ptr %out1
  ret void
}

; CHECK-LABEL: @in_place(
; CHECK: load <2 x i64>
; CHECK-NEXT: add <2 x i64> {{.*}}, <i64 1, i64 2>
; CHECK-NEXT: store <2 x i64>
define void @in_place(ptr %p) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %x = load i64, ptr %p
  %a = add i64 %x, 1
  store i64 %a, ptr %p
  %y = load i64, ptr %p1
  %b = add i64 %y, 2
  store i64 %b, ptr %p1
  ret void
}

define void @keep_store_that_may_feed_load(ptr %out, ptr %p) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %out1 = getelementptr i64, ptr %out, i64 1
  %x = load i64, ptr %p
  %a = add i64 %x, 1
  store i64 %a, ptr %out
  %y = load i64, ptr %p1
  %b = add i64 %y, 2
  store i64 %b, ptr %out1
  ret void
}

define void @keep_call_that_may_not_return(ptr %p) {
  %p1 = getelementptr i64, ptr %p, i64 1
  %x = load i64, ptr %p
  %y = load i64, ptr %p1
  %a = add i64 %x, 1
  store i64 %a, ptr %p
  call void @leave()
  %b = add i64 %y, 2
  store i64 %b, ptr %p1
  ret void
}

; A second copy of the product might be another NaN.
define double @keep_float_used_elsewhere(ptr %p) {
  %p1 = getelementptr double, ptr %p, i64 1
  %x = load double, ptr %p
  %y = load double, ptr %p1
  %a = fmul double %x, %x
  %b = fmul double %y, %y
  store double %a, ptr %p
  store double %b, ptr %p1
  ret double %a
}
