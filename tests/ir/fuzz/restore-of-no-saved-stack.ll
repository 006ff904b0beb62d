; RUN: not assay diff %s | FileCheck %s
; Only what stacksave gave may be restored, so code that crashes on another pointer is not wrong.
; CHECK: global: inconclusive
; CHECK: number: inconclusive
; CHECK: saved: agree

@g = global [256 x i8] zeroinitializer

define void @global() {
  call void @llvm.stackrestore.p0(ptr @g)
  ret void
}

define void @number() {
  call void @llvm.stackrestore.p0(ptr inttoptr (i64 1 to ptr))
  ret void
}

define i8 @saved(i8 %n) {
  %saved = call ptr @llvm.stacksave.p0()
  %local = alloca i8, i8 %n
  call void @llvm.stackrestore.p0(ptr %saved)
  ret i8 %n
}
