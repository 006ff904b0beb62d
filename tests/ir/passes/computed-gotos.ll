; RUN: assay opt %s --verify --passes switch-tables,dce | FileCheck %s
; RUN: assay diff %s

@labels = internal constant [3 x ptr] [ptr blockaddress(@run, %stop), ptr blockaddress(@run, %double), ptr blockaddress(@run, %stop)]
@code = constant [4 x i8] c"\01\01\01\02"

; CHECK-LABEL: @run(
; CHECK-NOT: load ptr
; CHECK: switch i64
; CHECK-NEXT: i64 0, label %stop
; CHECK-NEXT: i64 1, label %double
; CHECK-NEXT: i64 2, label %stop
define i32 @run(ptr %code) {
entry:
  %op0 = load i8, ptr %code
  %i0 = zext i8 %op0 to i64
  %slot0 = getelementptr inbounds [3 x ptr], ptr @labels, i64 0, i64 %i0
  %label0 = load ptr, ptr %slot0
  br label %dispatch
dispatch:
  %label = phi ptr [ %label0, %entry ], [ %label1, %double ]
  %pc = phi ptr [ %code, %entry ], [ %next, %double ]
  %x = phi i32 [ 1, %entry ], [ %y, %double ]
  indirectbr ptr %label, [label %stop, label %double]
double:
  %y = shl i32 %x, 1
  %next = getelementptr i8, ptr %pc, i64 1
  %op1 = load i8, ptr %next
  %i1 = zext i8 %op1 to i64
  %slot1 = getelementptr inbounds [3 x ptr], ptr @labels, i64 0, i64 %i1
  %label1 = load ptr, ptr %slot1
  br label %dispatch
stop:
  %r = phi i32 [ %x, %dispatch ]
  ret i32 %r
}

@changing = global [1 x ptr] [ptr blockaddress(@table_may_change, %stop)]

; CHECK-LABEL: @table_may_change(
; CHECK: load ptr
define void @table_may_change(i64 %i) {
  %slot = getelementptr inbounds [1 x ptr], ptr @changing, i64 0, i64 %i
  %label = load ptr, ptr %slot
  indirectbr ptr %label, [label %stop]
stop:
  ret void
}

define i32 @main() {
  %r = call i32 @run(ptr @code)
  ret i32 %r
}
