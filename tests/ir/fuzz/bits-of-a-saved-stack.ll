; RUN: not assay diff %s | FileCheck %s
; CHECK: f: inconclusive
; CHECK: the value of llvm.stacksave

define i64 @f() {
  %slot = alloca ptr
  %saved = call ptr @llvm.stacksave.p0()
  store ptr %saved, ptr %slot
  %bits = load i64, ptr %slot
  ret i64 %bits
}

declare ptr @llvm.stacksave.p0()
