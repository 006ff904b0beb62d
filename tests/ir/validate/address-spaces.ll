; Address spaces other than 0, some with narrower pointers. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

target datalayout = "e-p1:16:16-p2:32:32-A5"

@inside = addrspace(3) global ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @far, i64 2)
@far = addrspace(3) global i32 5
@near = addrspace(1) global [4 x i16] zeroinitializer

define i32 @right_store_is_forwarded(ptr addrspace(3) %p) {
  store i32 1, ptr addrspace(3) %p
  %v = load i32, ptr addrspace(3) %p ;<
;>%v = add i32 0, 1
  ret i32 %v
}

define i32 @wrong_spaces_may_overlap(ptr addrspace(3) %p, ptr %q) {
  store i32 1, ptr addrspace(3) %p
  store i32 2, ptr %q
  %v = load i32, ptr addrspace(3) %p ;<
;>%v = add i32 0, 1
  ret i32 %v
}

define i1 @wrong_null_can_be_loaded_from(ptr addrspace(3) %p) {
  %v = load i32, ptr addrspace(3) %p
  %is_null = icmp eq ptr addrspace(3) %p, null ;<
;>%is_null = and i1 false, false
  ret i1 %is_null
}

define i1 @wrong_null_is_valid_by_attribute(ptr %p) null_pointer_is_valid {
  %v = load i32, ptr %p
  %is_null = icmp eq ptr %p, null ;<
;>%is_null = and i1 false, false
  ret i1 %is_null
}

define i1 @right_space_0_keeps_its_null(ptr %p) {
  %v = load i32, ptr %p
  %is_null = icmp eq ptr %p, null ;<
;>%is_null = and i1 false, false
  ret i1 %is_null
}

define i32 @wrong_constant_null_is_an_address() {
  %v = load i32, ptr addrspace(3) null ;<
  ret i32 %v ;<
;>unreachable
}

define ptr addrspace(1) @right_index_is_truncated(ptr addrspace(1) %p, i64 %i) {
  %q = getelementptr i32, ptr addrspace(1) %p, i64 %i ;<
;>%short = trunc i64 %i to i16
;>%q = getelementptr i32, ptr addrspace(1) %p, i16 %short
  ret ptr addrspace(1) %q
}

define ptr addrspace(2) @wrong_index_is_truncated_too_far(ptr addrspace(2) %p, i64 %i) {
  %q = getelementptr i32, ptr addrspace(2) %p, i64 %i ;<
;>%short = trunc i64 %i to i16
;>%q = getelementptr i32, ptr addrspace(2) %p, i16 %short
  ret ptr addrspace(2) %q
}

define i16 @right_pointer_takes_two_bytes(ptr %cell, ptr addrspace(1) %p) {
  store ptr addrspace(1) %p, ptr %cell
  %v = load i16, ptr %cell ;<
;>%v = ptrtoint ptr addrspace(1) %p to i16
  ret i16 %v
}

define i16 @right_offset_wraps_in_a_variable() {
  store i16 3, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @near, i16 2)
  %v = load i16, ptr addrspace(1) getelementptr (i16, ptr addrspace(1) @near, i64 65537) ;<
;>%v = add i16 0, 3
  ret i16 %v
}

define i32 @right_local_is_promoted(i32 %x) {
  %a = alloca i32, addrspace(5) ;<
  store i32 %x, ptr addrspace(5) %a ;<
  %v = load i32, ptr addrspace(5) %a ;<
;>%v = add i32 %x, 0
  ret i32 %v
}

define ptr @right_casts_are_merged(ptr addrspace(3) noundef %p, i1 %c) {
  %a = addrspacecast ptr addrspace(3) %p to ptr
  %b = addrspacecast ptr addrspace(3) %p to ptr ;<
  %r = select i1 %c, ptr %a, ptr %b ;<
  ret ptr %r ;<
;>ret ptr %a
}

define ptr @doubtful_cast_of_null_need_not_be_null() {
  ret ptr addrspacecast (ptr addrspace(3) null to ptr) ;<
;>ret ptr null
}

define i8 @doubtful_one_number_may_name_two_places(i64 noundef %address) {
  %p = inttoptr i64 %address to ptr addrspace(3) ;<
  %v = load i8, ptr addrspace(3) %p ;<
;>%p = inttoptr i64 %address to ptr
;>%v = load i8, ptr %p
  ret i8 %v
}
