; RUN: assay opt %s --passes loop-idioms --verify | FileCheck %s

; The call would come back here.
; CHECK-LABEL: @memset(
; CHECK-NOT: llvm.memset
; CHECK: store i8
define ptr @memset(ptr %p, i32 %x, i64 %n) {
entry:
  %byte = trunc i32 %x to i8
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 %byte, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret ptr %p
}
