; RUN: assay opt %s --verify --passes sroa | FileCheck %s
; RUN: keeps sroa %s

declare void @use(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)

; CHECK-LABEL: @counter(
; CHECK-NOT: alloca
; CHECK: phi i8 [ 0, %entry ], [ %next, %loop ]
define i8 @counter(i8 %n) {
entry:
  %i = alloca i8
  store i8 0, ptr %i
  br label %loop
loop:
  %now = load i8, ptr %i
  %next = add i8 %now, 1
  store i8 %next, ptr %i
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %now
}

; CHECK-LABEL: @escaped(
; CHECK: load i8, ptr %x
define i8 @escaped() {
  %x = alloca i8
  store i8 0, ptr %x
  call void @use(ptr %x)
  %v = load i8, ptr %x
  ret i8 %v
}

; CHECK-LABEL: @volatile_access(
; CHECK: load volatile
define i8 @volatile_access() {
  %x = alloca i8
  store i8 0, ptr %x
  %v = load volatile i8, ptr %x
  ret i8 %v
}

; CHECK-LABEL: @through_a_pointer_variable(
; CHECK-NEXT: ret i32 %x
define i32 @through_a_pointer_variable(i32 %x) {
  %pair = alloca { i32, i32 }
  %p = alloca ptr
  store ptr %pair, ptr %p
  %q = load ptr, ptr %p
  %second = getelementptr i32, ptr %q, i64 1
  store i32 %x, ptr %second
  %v = load i32, ptr %second
  ret i32 %v
}

; CHECK-LABEL: @variable_index(
; CHECK: alloca
define i32 @variable_index(i1 %i) {
  %a = alloca [2 x i32]
  store i64 7, ptr %a, align 4
  %index = zext i1 %i to i64
  %p = getelementptr i32, ptr %a, i64 %index
  %v = load i32, ptr %p
  ret i32 %v
}

; A poison half must not spoil the other.
; CHECK-LABEL: @mixed_sizes(
; CHECK-NOT: alloca
; CHECK: [[LOW:%.*]] = trunc i32 %whole to i16
; CHECK: ret i16 [[LOW]]
define i16 @mixed_sizes(i32 %whole, i16 %half) {
  %u = alloca i32
  store i32 %whole, ptr %u
  %high = getelementptr i8, ptr %u, i64 2
  store i16 %half, ptr %high
  %low = load i16, ptr %u
  ret i16 %low
}

; CHECK-LABEL: @copied_between_allocas(
; CHECK-NEXT: ret ptr %p
define ptr @copied_between_allocas(ptr %p) {
  %a = alloca { i64, ptr }
  %b = alloca { i64, ptr }
  %a1 = getelementptr i8, ptr %a, i64 8
  store ptr %p, ptr %a1, align 1
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
  %b1 = getelementptr i8, ptr %b, i64 8
  %v = load ptr, ptr %b1, align 1
  ret ptr %v
}

; CHECK-LABEL: @filled(
; CHECK-NEXT: ret i16 257
define i16 @filled() {
  %a = alloca [4 x i16]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 8, i1 false)
  %v = load i16, ptr %a
  ret i16 %v
}

; CHECK-LABEL: @copied_in(
; CHECK-NOT: alloca
; CHECK: load i32, ptr %from, align 1
define i32 @copied_in(ptr %from) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 4, i1 false)
  %v = load i32, ptr %a
  ret i32 %v
}

; As an i32, one poison byte would come out as four.
; CHECK-LABEL: @copied_in_and_out(
; CHECK-COUNT-2: call void @llvm.memcpy
define void @copied_in_and_out(ptr %to, ptr %from) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %a, i64 4, i1 false)
  ret void
}

; CHECK-LABEL: @lanes(
; CHECK-NOT: bitcast
; CHECK: extractelement <2 x float> %v, i64 1
define float @lanes(<2 x float> %v) {
  %a = alloca <2 x float>
  store <2 x float> %v, ptr %a
  %p = getelementptr float, ptr %a, i64 1
  %lane = load float, ptr %p
  ret float %lane
}

; CHECK-LABEL: @new_lifetime(
; CHECK-NEXT: ret i8 undef
define i8 @new_lifetime(i8 %x) {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 %x, ptr %a
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}

@blank = private constant { i32, i32 } { i32 1, i32 2 }
@spoilt = private constant { i32, i8, i8 } { i32 1, i8 poison, i8 2 }

; CHECK-LABEL: @initialized_then_copied_out(
; CHECK-NOT: alloca
; CHECK: ret void
define void @initialized_then_copied_out(ptr %out, i32 %x) {
  %a = alloca { i32, i32 }
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @blank, i64 8, i1 false)
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 8, i1 false)
  ret void
}

; One poison byte would spread over a whole value.
; CHECK-LABEL: @initialized_with_poison(
; CHECK: alloca
define void @initialized_with_poison(ptr %out, i32 %x) {
  %a = alloca { i32, i32 }
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @spoilt, i64 8, i1 false)
  store i32 %x, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %a, i64 8, i1 false)
  ret void
}

; The table is too large to cut up. Once it is gone, nothing holds the address of %x.
; CHECK-LABEL: @unread_table(
; CHECK-NEXT: ret i8 %v
define i8 @unread_table(i8 %v, i64 %i) {
  %x = alloca i8
  %table = alloca [100 x ptr]
  store i8 %v, ptr %x
  %entry = getelementptr ptr, ptr %table, i64 %i
  store ptr %x, ptr %entry
  %r = load i8, ptr %x
  ret i8 %r
}

; CHECK-LABEL: @table_copied_out(
; CHECK: store ptr %p, ptr %entry
define void @table_copied_out(ptr %p, i64 %i) {
  %table = alloca [100 x ptr]
  %entry = getelementptr ptr, ptr %table, i64 %i
  store ptr %p, ptr %entry
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %table, i64 800, i1 false)
  ret void
}

; CHECK-LABEL: @table_written_volatile(
; CHECK: store volatile ptr %p, ptr %table
define void @table_written_volatile(ptr %p) {
  %table = alloca [100 x ptr]
  store volatile ptr %p, ptr %table
  ret void
}

; CHECK-LABEL: @keep_large(
define i8 @keep_large() {
  %a = alloca [513 x i8]
  %last = getelementptr inbounds i8, ptr %a, i64 512
  store i8 1, ptr %last
  %v = load i8, ptr %last
  ret i8 %v
}

; CHECK-LABEL: @keep_variable_size(
define i8 @keep_variable_size(i64 %n) {
  %a = alloca i8, i64 %n
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_outside_the_entry(
define i8 @keep_outside_the_entry() {
entry:
  br label %later
later:
  %a = alloca i8
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_access_past_the_end(
define i32 @keep_access_past_the_end() {
  %a = alloca i16
  store i16 1, ptr %a
  %v = load i32, ptr %a, align 2
  ret i32 %v
}

; CHECK-LABEL: @keep_fill_of_unknown_size(
define i8 @keep_fill_of_unknown_size(i64 %n) {
  %a = alloca [8 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 1, i64 %n, i1 false)
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_copy_within(
define i8 @keep_copy_within(i32 %x) {
  %a = alloca i32
  store i32 %x, ptr %a
  %second = getelementptr inbounds i8, ptr %a, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %second, i64 3, i1 false)
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_store_with_padding(
define i8 @keep_store_with_padding({ i8, i32 } %x) {
  %a = alloca { i8, i32 }
  store { i8, i32 } %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_bit_read_as_a_byte(
define i8 @keep_bit_read_as_a_byte(i1 %x) {
  %a = alloca i8
  store i1 %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_part_of_a_pointer(
define i8 @keep_part_of_a_pointer(ptr %x) {
  %a = alloca ptr
  store ptr %x, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}

; CHECK-LABEL: @keep_stored_address(
define void @keep_stored_address(ptr %p) {
  %a = alloca i8
  store ptr %a, ptr %p
  ret void
}

; CHECK-LABEL: @float_read_as_bits(
; CHECK-NEXT: bitcast float %x to i32
define i32 @float_read_as_bits(float %x) {
  %a = alloca float
  store float %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}
