; RUN: not assay diff %s | FileCheck %s
; The callers have kept no frame pointers, so machine code may fault here, as gcc's and clang's does.
; CHECK: f: inconclusive

define ptr @f() {
  %frame = call ptr @llvm.frameaddress.p0(i32 7)
  ret ptr %frame
}

declare ptr @llvm.frameaddress.p0(i32)
