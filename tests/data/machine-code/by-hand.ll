; x86_64.s and aarch64.s translate these by hand. A name says what must become of its proof.
@counter = global i32 0, align 4
@other = global i32 0, align 4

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

define i32 @unsupported_instruction(i32 %x) {
  ret i32 %x
}
