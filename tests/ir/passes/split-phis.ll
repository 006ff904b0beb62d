; RUN: assay opt %s --verify --passes sroa,ranges,simplify | FileCheck %s
; RUN: assay diff %s

; CHECK-LABEL: @pair_in_a_word(
; CHECK-NOT: i64
; CHECK: ret i32
define i32 @pair_in_a_word(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %pack, label %join
pack:
  %low = zext i32 %x to i64
  %wide = zext i32 %y to i64
  %high = shl i64 %wide, 32
  %pair = or i64 %high, %low
  br label %join
join:
  %p = phi i64 [ %pair, %pack ], [ 4294967298, %entry ]
  %first = trunc i64 %p to i32
  %shifted = lshr i64 %p, 32
  %second = trunc i64 %shifted to i32
  %r = sub i32 %first, %second
  ret i32 %r
}

; CHECK-LABEL: @used_as_a_number(
; CHECK: phi i64
define i64 @used_as_a_number(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %pack, label %join
pack:
  %low = zext i32 %x to i64
  %wide = zext i32 %y to i64
  %high = shl i64 %wide, 32
  %pair = or i64 %high, %low
  br label %join
join:
  %p = phi i64 [ %pair, %pack ], [ 7, %entry ]
  %r = mul i64 %p, %p
  ret i64 %r
}

; CHECK-LABEL: @lanes_around_a_loop(
; CHECK-NOT: phi <2 x
; CHECK: ret float
define float @lanes_around_a_loop(float %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = phi <2 x float> [ zeroinitializer, %entry ], [ %swapped, %loop ]
  %a = extractelement <2 x float> %v, i64 0
  %b = extractelement <2 x float> %v, i64 1
  %sum = fadd float %b, %x
  %half = insertelement <2 x float> poison, float %sum, i64 0
  %swapped = insertelement <2 x float> %half, float %a, i64 1
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret float %a
}
