; An index of 16 bits, in a pointer of 32. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

target datalayout = "e-p:32:32:32:16"

define i32 @right_high_bits_stay(ptr noundef %p, i16 noundef %i) {
  %q = getelementptr i8, ptr %p, i16 %i ;<
  %address = ptrtoint ptr %q to i32 ;<
;>%address = ptrtoint ptr %p to i32
  %high = lshr i32 %address, 16
  ret i32 %high
}

define i32 @wrong_offset_carries(ptr %p, i16 %i) {
  %q = getelementptr i8, ptr %p, i16 %i ;<
  %address = ptrtoint ptr %q to i32 ;<
;>%base = ptrtoint ptr %p to i32
;>%wide = sext i16 %i to i32
;>%address = add i32 %base, %wide
  ret i32 %address
}

define i32 @right_mask_spares_high_bits(ptr noundef %p) {
  %q = call ptr @llvm.ptrmask.p0.i16(ptr %p, i16 0) ;<
  %address = ptrtoint ptr %q to i32 ;<
;>%whole = ptrtoint ptr %p to i32
;>%address = and i32 %whole, -65536
  ret i32 %address
}
