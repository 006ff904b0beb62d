; RUN: assay opt %s --verify --passes loads | FileCheck %s
; RUN: keeps loads %s

@a = global [8 x i32] zeroinitializer
@b = global i32 0
declare void @unknown()
declare void @keep(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; CHECK-LABEL: @across_a_loop(
; CHECK: ret i32 %x
define i32 @across_a_loop(i32 %x) {
entry:
  store i32 %x, ptr @b
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr @a, i64 %i
  store i32 1, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  %v = load i32, ptr @b
  ret i32 %v
}

; The previous iteration wrote a[i], under the name a[i + 1].
; CHECK-LABEL: @written_an_iteration_ago(
; CHECK: ret i32 %v
define i32 @written_an_iteration_ago() {
entry:
  %local = alloca [4 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %local, i64 %i
  %v = load i32, ptr %p
  %next = add i64 %i, 1
  %q = getelementptr i32, ptr %local, i64 %next
  store i32 1, ptr %q
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

; CHECK-LABEL: @may_alias(
; CHECK: ret i32 %v
define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @restricted(
; CHECK: ret i32 1
define i32 @restricted(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @other_field(
; CHECK: ret i32 1
define i32 @other_field(ptr %s, i64 %i, i64 %j) {
  %p = getelementptr inbounds [3 x i32], ptr %s, i64 %i, i64 0
  %q = getelementptr inbounds [3 x i32], ptr %s, i64 %j, i64 1
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; 12 * j + 4 can wrap around to 12 * i.
; CHECK-LABEL: @other_field_wrapping(
; CHECK: ret i32 %v
define i32 @other_field_wrapping(ptr %s, i64 %i, i64 %j) {
  %p = getelementptr [3 x i32], ptr %s, i64 %i, i64 0
  %q = getelementptr [3 x i32], ptr %s, i64 %j, i64 1
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @private_across_a_call(
; CHECK: ret i32 1
define i32 @private_across_a_call() {
  %x = alloca i32
  store i32 1, ptr %x
  call void @unknown()
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @escaped_across_a_call(
; CHECK: ret i32 %v
define i32 @escaped_across_a_call() {
  %x = alloca i32
  call void @keep(ptr %x)
  store i32 1, ptr %x
  call void @unknown()
  %v = load i32, ptr %x
  ret i32 %v
}

; CHECK-LABEL: @part_of_a_store(
; CHECK: lshr i32 %x, 16
; CHECK-NOT: load
define i8 @part_of_a_store(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 2
  %v = load i8, ptr %q
  ret i8 %v
}

; CHECK-LABEL: @wider_than_the_store(
; CHECK: ret i32 %v
define i32 @wider_than_the_store(ptr %p, i16 %x) {
  store i16 %x, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @after_a_fill(
; CHECK: ret i16 514
define i16 @after_a_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 2, i64 4, i1 false)
  %v = load i16, ptr %p
  ret i16 %v
}

; CHECK-LABEL: @after_a_copy(
; CHECK: load i32, ptr @b
define i32 @after_a_copy() {
  call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @b, i64 4, i1 false)
  %v = load i32, ptr @a
  ret i32 %v
}

; CHECK-LABEL: @after_the_original_changed(
; CHECK: load i32, ptr @a
define i32 @after_the_original_changed() {
  call void @llvm.memcpy.p0.p0.i64(ptr @a, ptr @b, i64 4, i1 false)
  store i32 5, ptr @b
  %v = load i32, ptr @a
  ret i32 %v
}

; CHECK-LABEL: @range_of_one_load(
; CHECK-NOT: !range
; CHECK: ret i8 %first
define i8 @range_of_one_load(ptr %p) {
  %first = load i8, ptr %p, !range !0
  %second = load i8, ptr %p
  ret i8 %second
}

!0 = !{i8 0, i8 2}

@row = global [4 x i32] zeroinitializer
@fixed_cursor = constant ptr getelementptr (i8, ptr @row, i64 8)
@moving_cursor = global ptr getelementptr (i8, ptr @row, i64 8)

; CHECK-LABEL: @address_in_a_constant(
; CHECK-NEXT: getelementptr i8, ptr @row, i64 8
define ptr @address_in_a_constant() {
  %p = load ptr, ptr @fixed_cursor
  ret ptr %p
}

; CHECK-LABEL: @address_in_a_variable(
; CHECK-NEXT: load ptr
define ptr @address_in_a_variable() {
  %p = load ptr, ptr @moving_cursor
  ret ptr %p
}

declare i8 @peek(ptr) memory(read) nounwind willreturn
declare void @pair(i8, i8)

; CHECK-LABEL: @store_of_what_is_there(
; CHECK-NOT: store
; CHECK: ret void
define void @store_of_what_is_there(ptr %p) {
  %v = load i8, ptr %p
  store i8 %v, ptr %p
  ret void
}

; CHECK-LABEL: @call_that_only_reads(
; CHECK: @pair(i8 %a, i8 %a)
define void @call_that_only_reads(ptr %p) {
  %a = call i8 @peek(ptr %p)
  %b = call i8 @peek(ptr %p)
  call void @pair(i8 %a, i8 %b)
  ret void
}

; The two ends may overlap.
; CHECK-LABEL: @copy_of_a_copy(
; CHECK: @llvm.memmove.p0.p0.i64(ptr %to, ptr %from,
define void @copy_of_a_copy(ptr %from, ptr %to) {
  %between = alloca i64
  call void @llvm.memcpy.p0.p0.i64(ptr %between, ptr %from, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %between, i64 8, i1 false)
  ret void
}

; CHECK-LABEL: @keep_store_after_another(
define void @keep_store_after_another(ptr %p, ptr %q) {
  %v = load i8, ptr %p
  store i8 0, ptr %q
  store i8 %v, ptr %p
  ret void
}

; CHECK-LABEL: @keep_call_after_a_write(
define void @keep_call_after_a_write(ptr %p) {
  %a = call i8 @peek(ptr %p)
  store i8 0, ptr %p
  %b = call i8 @peek(ptr %p)
  call void @pair(i8 %a, i8 %b)
  ret void
}

; CHECK-LABEL: @keep_volatile(
define i8 @keep_volatile(ptr %p) {
  store i8 1, ptr %p
  %v = load volatile i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_store_on_one_path(
define i8 @keep_store_on_one_path(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i8 1, ptr %p
  br label %join
join:
  %v = load i8, ptr %p
  ret i8 %v
}
