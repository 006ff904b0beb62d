; Arguments that may be undef, and so differ at each use. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

declare i64 @llvm.fshl.i64(i64, i64, i64)
declare float @llvm.minimum.f32(float, float)

define i64 @right_rotation(i64 %x) {
  %high = shl i64 %x, 5 ;<
  %low = lshr i64 %x, 59 ;<
  %r = or i64 %high, %low ;<
;>%r = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 5)
  ret i64 %r
}

define i64 @right_rotation_commuted(i64 %x) {
  %low = lshr i64 %x, 59 ;<
  %high = shl i64 %x, 5 ;<
  %r = or i64 %low, %high ;<
;>%r = call i64 @llvm.fshl.i64(i64 %x, i64 %x, i64 5)
  ret i64 %r
}

define i8 @wrong_one_use_becomes_two(i8 %x, i8 %y) {
  %sum = add i8 %x, %y
  %r = shl i8 %sum, 1 ;<
;>%r = add i8 %sum, %sum
  ret i8 %r
}

define i8 @wrong_other_operand_used_twice(i8 %x, i8 %y, i8 %mask) {
  %differ = xor i8 %x, %y
  %not = xor i8 %mask, -1 ;<
  %kept = and i8 %differ, %not ;<
  %r = xor i8 %kept, %y ;<
;>%kept = and i8 %differ, %mask
;>%r = xor i8 %kept, %x
  ret i8 %r
}

define float @right_zero_subtracted(float %x) {
  %r = fsub float %x, 0.0 ;<
  ret float %r ;<
;>ret float %x
}

define float @right_negation(float %x) {
  %r = fsub float -0.0, %x ;<
;>%r = fneg float %x
  ret float %r
}

define float @right_minimum_of_minimum(float %x) {
  %inner = call float @llvm.minimum.f32(float %x, float 0.0)
  %r = call float @llvm.minimum.f32(float %inner, float 1.0) ;<
  ret float %r ;<
;>ret float %inner
}

define float @wrong_negation_may_change_a_nan(float noundef %x) {
  %r = fneg float %x ;<
;>%r = fsub float -0.0, %x
  ret float %r
}

define void @right_padding_of_a_bit_read_again(ptr noundef %p, ptr noundef %q) {
  store i1 false, ptr %q
  %byte = load i8, ptr %q
  %sum = add i8 %byte, 0 ;<
;>%sum = add i8 0, %byte
  store i8 %sum, ptr %p
  %bit = load i1, ptr %p
  store i1 %bit, ptr %q
  ret void
}
