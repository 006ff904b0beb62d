; x86_64.s and aarch64.s translate these by hand. A name says what must become of its proof.
@counter = global i32 0, align 4
@other = global i32 0, align 4
@twin = global i32 0, align 4
@overlapping_twin = global i32 0, align 4
@weak = weak global i32 0, align 4
@lost = internal global i32 0, align 4
@altered = constant i32 7, align 4
@to_altered = global ptr @altered, align 8

declare void @take(i32)

define i32 @right_identity(i32 %x) {
  ret i32 %x
}

define i32 @right_saves_register(i32 %x) {
  call void @take(i32 %x)
  ret i32 %x
}

define void @right_global(i32 %x) {
  store i32 %x, ptr @counter, align 4
  ret void
}

define i32 @wrong_on_one_input(i32 %x) {
  ret i32 %x
}

define i32 @wrong_clobbers_register(i32 %x) {
  ret i32 %x
}

define i32 @wrong_stack_pointer(i32 %x) {
  ret i32 %x
}

define i64 @wrong_trusts_high_bits(i32 %x) {
  %wide = zext i32 %x to i64
  ret i64 %wide
}

define i32 @wrong_value_across_call(i32 %x) {
  call void @take(i32 %x)
  ret i32 %x
}

define void @wrong_misaligned_call(i32 %x) {
  call void @take(i32 %x)
  ret void
}

define void @wrong_global(i32 %x) {
  store i32 %x, ptr @counter, align 4
  ret void
}

define void @wrong_wider_store(ptr %p, i8 %x) {
  store i8 %x, ptr %p
  ret void
}

define i32 @unproved_writes_callers_frame(i32 %x) {
  ret i32 %x
}

define i32 @unproved_keeps_value_below_stack(i32 %x) {
  ret i32 %x
}

define i8 @right_indexes_local(i64 %i, i64 %x) {
  %local = alloca [8 x i8], align 8
  store i64 %x, ptr %local
  %at = getelementptr i8, ptr %local, i64 %i
  %byte = load i8, ptr %at
  ret i8 %byte
}

define i8 @unproved_reads_released_local(i64 %i, i64 %x) {
  %local = alloca [8 x i8], align 8
  store i64 %x, ptr %local
  %at = getelementptr i8, ptr %local, i64 %i
  %byte = load i8, ptr %at
  ret i8 %byte
}

define i8 @unproved_takes_frame_back(i64 %i, i64 %x) {
  %local = alloca [8 x i8], align 8
  store i64 %x, ptr %local
  %at = getelementptr i8, ptr %local, i64 %i
  %byte = load i8, ptr %at
  ret i8 %byte
}

define i32 @unproved_reads_far_below(i32 %x) {
  ret i32 %x
}

define i32 @unproved_without_red_zone(i32 %x) noredzone {
  ret i32 %x
}

define void @unproved_overlapping_global(i32 %x) {
  store i32 %x, ptr @twin, align 4
  ret void
}

define void @unproved_bypasses_weak(i32 %x) {
  store i32 %x, ptr @weak, align 4
  ret void
}

define void @unproved_lost_global(i32 %x) {
  store i32 %x, ptr @lost, align 4
  ret void
}

define void @unproved_altered_pointee(i32 %x) {
  store i32 %x, ptr @to_altered, align 4
  ret void
}

define i32 @unsupported_instruction(i32 %x) {
  ret i32 %x
}
