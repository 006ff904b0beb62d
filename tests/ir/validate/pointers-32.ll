; Pointers of 32 bits. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

target datalayout = "e-p:32:32"

@cell = global i32 0
@pair = constant { ptr, i32 } { ptr @cell, i32 7 }

define ptr @right_index_truncated(ptr %p, i64 %i) {
  %q = getelementptr i16, ptr %p, i64 %i ;<
;>%low = trunc i64 %i to i32
;>%q = getelementptr i16, ptr %p, i32 %low
  ret ptr %q
}

define ptr @wrong_index_truncated_too_far(ptr %p, i32 %i) {
  %q = getelementptr i8, ptr %p, i32 %i ;<
;>%low = trunc i32 %i to i16
;>%q = getelementptr i8, ptr %p, i16 %low
  ret ptr %q
}

define i1 @right_offset_wraps(ptr %p) {
  %q = getelementptr i32, ptr %p, i32 1073741824 ;<
  %same = icmp eq ptr %p, %q ;<
  ret i1 %same ;<
;>ret i1 true
}

define ptr @wrong_no_wrap_invented(ptr %p) {
  %q = getelementptr i32, ptr %p, i32 1073741824 ;<
;>%q = getelementptr nusw i32, ptr %p, i32 1073741824
  ret ptr %q
}

define i64 @right_address_is_small(ptr noundef %p) {
  %address = ptrtoint ptr %p to i64 ;<
  %high = lshr i64 %address, 32 ;<
  ret i64 %high ;<
;>ret i64 0
}

define i64 @wrong_round_trip(i64 %x) {
  %p = inttoptr i64 %x to ptr ;<
  %y = ptrtoint ptr %p to i64 ;<
  ret i64 %y ;<
;>ret i64 %x
}

define i1 @right_sign_of_address(i32 %x) {
  %p = inttoptr i32 %x to ptr ;<
  %negative = icmp slt ptr %p, null ;<
;>%negative = icmp slt i32 %x, 0
  ret i1 %negative
}

define i32 @right_pointers_side_by_side(ptr %p, ptr %q) {
  %both = alloca [2 x ptr]
  %second = getelementptr i8, ptr %both, i32 4
  store ptr %p, ptr %both
  store ptr %q, ptr %second
  %first = load ptr, ptr %both ;<
  %v = load i32, ptr %first ;<
;>%v = load i32, ptr %p
  ret i32 %v
}

define void @wrong_stored_pointers_swapped(ptr %to, ptr %p, ptr %q) {
  %second = getelementptr ptr, ptr %to, i32 1
  store ptr %p, ptr %to ;<
  store ptr %q, ptr %second ;<
;>store ptr %q, ptr %to
;>store ptr %p, ptr %second
  ret void
}

define i32 @right_constant_fields() {
  %p = load ptr, ptr @pair ;<
  %seven = load i32, ptr getelementptr (i8, ptr @pair, i32 4) ;<
  store i32 1, ptr %p ;<
  ret i32 %seven ;<
;>store i32 1, ptr @cell
;>ret i32 7
}
