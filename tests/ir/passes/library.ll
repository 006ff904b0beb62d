; RUN: assay opt %s --verify --passes library,loads | FileCheck %s

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare double @sqrt(double)
declare i64 @abs(i64)

; CHECK-LABEL: @fresh_block(
; CHECK: ret i8 1
define i8 @fresh_block(ptr %p) {
  store i8 1, ptr %p
  %block = call ptr @malloc(i64 1)
  store i8 2, ptr %block
  %own = call ptr @malloc(i64 1)
  store i8 1, ptr %own
  store i8 3, ptr %p
  %v = load i8, ptr %own
  ret i8 %v
}

; CHECK-LABEL: @zeroed_block(
; CHECK: ret i8 0
define i8 @zeroed_block() {
  %block = call ptr @calloc(i64 1, i64 1)
  %v = load i8, ptr %block
  ret i8 %v
}

; CHECK-LABEL: @copy(
; CHECK: call void @llvm.memcpy
; CHECK: ret ptr %to
define ptr @copy(ptr %to, ptr %from) {
  %v = call ptr @memcpy(ptr %to, ptr %from, i64 4)
  ret ptr %v
}

; CHECK-LABEL: @root(
; CHECK: @llvm.sqrt
; CHECK: fcmp olt
; CHECK: call double @sqrt
define double @root(double %x) {
  %v = call double @sqrt(double %x)
  ret double %v
}

; CHECK-LABEL: @not_builtin(
; CHECK-NEXT: call double @sqrt
define double @not_builtin(double %x) {
  %v = call double @sqrt(double %x) nobuiltin
  ret double %v
}

; CHECK-LABEL: @other_type(
; CHECK-NEXT: call i64 @abs
define i64 @other_type(i64 %x) {
  %v = call i64 @abs(i64 %x)
  ret i64 %v
}

declare i32 @memcmp(ptr, ptr, i64)

; CHECK-LABEL: @same_seven_bytes(
; CHECK-COUNT-4: load i32
; CHECK-NOT: call
; CHECK: ret i1
define i1 @same_seven_bytes(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 7)
  %same = icmp eq i32 %order, 0
  ret i1 %same
}

; CHECK-LABEL: @order_of_bytes(
; CHECK: call i32 @memcmp
define i1 @order_of_bytes(ptr %a, ptr %b) {
  %order = call i32 @memcmp(ptr %a, ptr %b, i64 4)
  %less = icmp slt i32 %order, 0
  ret i1 %less
}
