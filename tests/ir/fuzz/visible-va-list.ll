; RUN: not assay diff %s | FileCheck %s
; CHECK: f: inconclusive
; CHECK: what a va_list holds

define void @f(ptr noundef align 8 dereferenceable(32) %a0, ...) {
b0:
  call void @llvm.va_start.p0(ptr %a0)
  ret void
}

declare void @llvm.va_start.p0(ptr)
