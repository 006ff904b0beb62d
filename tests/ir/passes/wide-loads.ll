; RUN: assay opt %s --verify --passes wide-loads | FileCheck %s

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
