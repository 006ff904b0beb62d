; RUN: assay opt %s --verify --passes wide-loads | FileCheck %s
; RUN: keeps wide-loads %s

; CHECK-LABEL: @little_endian(
; CHECK-NEXT: load i16, ptr %p, align 1
; CHECK-NEXT: zext
define i32 @little_endian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %low = zext i8 %first to i32
  %wide = zext i8 %second to i32
  %high = shl i32 %wide, 8
  %v = or i32 %high, %low
  ret i32 %v
}

; CHECK-LABEL: @big_endian(
; CHECK-NEXT: load i16, ptr %p
; CHECK-NEXT: @llvm.bswap.i16
define i32 @big_endian(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %low = zext i8 %second to i32
  %wide = zext i8 %first to i32
  %high = shl i32 %wide, 8
  %v = or i32 %high, %low
  ret i32 %v
}

; CHECK-LABEL: @gap(
; CHECK-COUNT-2: load i8
define i32 @gap(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 2
  %first = load i8, ptr %p
  %second = load i8, ptr %q
  %low = zext i8 %first to i32
  %wide = zext i8 %second to i32
  %high = shl i32 %wide, 8
  %v = or i32 %high, %low
  ret i32 %v
}

; CHECK-LABEL: @store_between(
; CHECK-COUNT-2: load i8
define i32 @store_between(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %first = load i8, ptr %p
  store i8 0, ptr %p
  %second = load i8, ptr %q
  %low = zext i8 %first to i32
  %wide = zext i8 %second to i32
  %high = shl i32 %wide, 8
  %v = or i32 %high, %low
  ret i32 %v
}

; CHECK-LABEL: @added(
; CHECK: load i16, ptr %p0, align 1
; CHECK-NOT: load
define i16 @added(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 8
  %v1 = add i16 %w0, %s1
  ret i16 %v1
}

; CHECK-LABEL: @halves(
; CHECK: load i32
; CHECK-NOT: load
define i32 @halves(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i16, ptr %p0, align 1
  %w0 = zext i16 %b0 to i32
  %p1 = getelementptr inbounds i8, ptr %p, i64 2
  %b1 = load i16, ptr %p1, align 1
  %w1 = zext i16 %b1 to i32
  %s1 = shl i32 %w1, 16
  %v1 = or i32 %w0, %s1
  ret i32 %v1
}

; CHECK-LABEL: @narrower_than_the_result(
; CHECK: load i16
; CHECK-NEXT: zext i16 {{.*}} to i64
define i64 @narrower_than_the_result(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i64
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i64
  %s1 = shl i64 %w1, 8
  %v1 = or i64 %w0, %s1
  ret i64 %v1
}

; A bswap would also swap the bytes within each half.
; CHECK-LABEL: @keep_swapped_halves(
define i32 @keep_swapped_halves(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 2
  %b0 = load i16, ptr %p0, align 1
  %w0 = zext i16 %b0 to i32
  %p1 = getelementptr inbounds i8, ptr %p, i64 0
  %b1 = load i16, ptr %p1, align 1
  %w1 = zext i16 %b1 to i32
  %s1 = shl i32 %w1, 16
  %v1 = or i32 %w0, %s1
  ret i32 %v1
}

; CHECK-LABEL: @keep_volatile(
define i16 @keep_volatile(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load volatile i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 8
  %v1 = or i16 %w0, %s1
  ret i16 %v1
}

; CHECK-LABEL: @keep_two_bases(
define i16 @keep_two_bases(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %q, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 8
  %v1 = or i16 %w0, %s1
  ret i16 %v1
}

; CHECK-LABEL: @keep_overlap(
define i16 @keep_overlap(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %v1 = or i16 %w0, %w1
  ret i16 %v1
}

; CHECK-LABEL: @keep_shift_by_bits(
define i16 @keep_shift_by_bits(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 7
  %v1 = or i16 %w0, %s1
  ret i16 %v1
}

; CHECK-LABEL: @keep_sign_extension(
define i16 @keep_sign_extension(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = sext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 8
  %v1 = or i16 %w0, %s1
  ret i16 %v1
}

; CHECK-LABEL: @keep_shared_byte(
define i16 @keep_shared_byte(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i16
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i16
  %s1 = shl i16 %w1, 8
  %v1 = or i16 %w0, %s1
  store i8 %b1, ptr %q
  ret i16 %v1
}

; Only a power of two is loaded at once.
; CHECK-LABEL: @three_bytes(
; CHECK-NOT: load i24
; CHECK: load i16
; CHECK-NOT: load i24
define i32 @three_bytes(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds i8, ptr %p, i64 0
  %b0 = load i8, ptr %p0, align 1
  %w0 = zext i8 %b0 to i32
  %p1 = getelementptr inbounds i8, ptr %p, i64 1
  %b1 = load i8, ptr %p1, align 1
  %w1 = zext i8 %b1 to i32
  %s1 = shl i32 %w1, 8
  %v1 = or i32 %w0, %s1
  %p2 = getelementptr inbounds i8, ptr %p, i64 2
  %b2 = load i8, ptr %p2, align 1
  %w2 = zext i8 %b2 to i32
  %s2 = shl i32 %w2, 16
  %v2 = or i32 %v1, %s2
  ret i32 %v2
}
