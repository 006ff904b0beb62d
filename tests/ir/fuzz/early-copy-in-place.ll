; RUN: not assay diff %s --optimizer "opt-22 -S -passes=instcombine" | FileCheck %s
; The copy reads the byte before it is written, so removing it loses nothing.
; CHECK: a copy within what `initializes` lists
define void @f(ptr initializes((0, 1)) %p) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %p, i64 1, i1 false)
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
