; RUN: assay show --induction %s | FileCheck %s
; The class of each kind of header phi, with the near misses that have none.

; k += 100; k -= 1
; CHECK-LABEL: in @two_steps,
; CHECK: %k: linear 99*i + %s
define void @two_steps(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %up = add i32 %k, 100
  %next = sub i32 %up, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k += 1 on both arms
; CHECK-LABEL: in @equal_arms,
; CHECK: %k: linear 1*i + %s
define void @equal_arms(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %join ]
  %k = phi i32 [ %s, %entry ], [ %next, %join ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %left, label %right
left:
  %a = add i32 %k, 1
  br label %join
right:
  %b = add i32 %k, 1
  br label %join
join:
  %next = phi i32 [ %a, %left ], [ %b, %right ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The arms differ.
; CHECK-LABEL: in @unequal_arms,
; CHECK: %k: none
define void @unequal_arms(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %join ]
  %k = phi i32 [ %s, %entry ], [ %next, %join ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %left, label %right
left:
  %a = add i32 %k, 1
  br label %join
right:
  %b = add i32 %k, 2
  br label %join
join:
  %next = phi i32 [ %a, %left ], [ %b, %right ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = 100 - i
; CHECK-LABEL: in @trailing,
; CHECK: %k: wrap(%s, linear -1*i + 100)
define void @trailing(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = sub i32 100, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = i * i
; CHECK-LABEL: in @trailing_square,
; CHECK: %k: none
define void @trailing_square(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = mul i32 %i, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = t; t = 100 - i
; CHECK-LABEL: in @trailing_twice,
; CHECK: %k: wrap(%s, wrap(100, linear -1*i + 100))
define void @trailing_twice(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %t, %loop ]
  %t = phi i32 [ 100, %entry ], [ %next, %loop ]
  %next = sub i32 100, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k %= 7
; CHECK-LABEL: in @remainder,
; CHECK: %k: wrap(%s, invariant srem(%s, 7))
define void @remainder(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = srem i32 %k, 7
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = (k + 1) % 7
; CHECK-LABEL: in @moving_remainder,
; CHECK: %k: none
define void @moving_remainder(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %up = add i32 %k, 1
  %next = srem i32 %up, 7
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Two variables swap.
; CHECK-LABEL: in @swap,
; CHECK: %k: periodic(%s, %c)
; CHECK: %t: periodic(%c, %s)
define void @swap(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %t, %loop ]
  %t = phi i32 [ %c, %entry ], [ %k, %loop ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Three go round.
; CHECK-LABEL: in @rotation,
; CHECK: %k: periodic(%s, %c, 5)
define void @rotation(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %t, %loop ]
  %t = phi i32 [ %c, %entry ], [ %u, %loop ]
  %u = phi i32 [ 5, %entry ], [ %k, %loop ]
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A swap with a sum.
; CHECK-LABEL: in @fibonacci,
; CHECK: %k: none
define void @fibonacci(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %t, %loop ]
  %t = phi i32 [ %c, %entry ], [ %next, %loop ]
  %next = add i32 %k, %t
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = c - k
; CHECK-LABEL: in @mirror,
; CHECK: %k: periodic(%s, %c - %s)
define void @mirror(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = sub i32 %c, %k
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = i - k
; CHECK-LABEL: in @moving_mirror,
; CHECK: %k: none
define void @moving_mirror(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = sub i32 %i, %k
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k ^= c
; CHECK-LABEL: in @flip,
; CHECK: %k: periodic(%s, xor(%c, %s))
define void @flip(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = xor i32 %k, %c
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k ^= i
; CHECK-LABEL: in @moving_flip,
; CHECK: %k: none
define void @moving_flip(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = xor i32 %k, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = (k == 0)
; CHECK-LABEL: in @is_zero,
; CHECK: %k: periodic(0, 1)
define void @is_zero(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is = icmp eq i32 %k, 0
  %next = zext i1 %is to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = (k != 1), from a bit
; CHECK-LABEL: in @is_not_one,
; CHECK: %k: periodic(%bit, xor(%bit, 1))
define void @is_not_one(i32 %s, i32 %c) {
entry:
  %bit = and i32 %s, 1
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %bit, %entry ], [ %next, %loop ]
  %is = icmp ne i32 %k, 1
  %next = zext i1 %is to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; 2, 0, 1, 0 is no period.
; CHECK-LABEL: in @is_zero_from_two,
; CHECK: %k: none
define void @is_zero_from_two(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ 2, %entry ], [ %next, %loop ]
  %is = icmp eq i32 %k, 0
  %next = zext i1 %is to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Nor is it from an unknown start.
; CHECK-LABEL: in @is_not_one_from_any,
; CHECK: %k: none
define void @is_not_one_from_any(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %is = icmp ne i32 %k, 1
  %next = zext i1 %is to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k += 3*i + c
; CHECK-LABEL: in @polynomial,
; CHECK: %k: polynomial 3*i*(i-1)/2 + %c*i + %s
define void @polynomial(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %times = mul i32 %i, 3
  %term = add i32 %times, %c
  %next = add i32 %k, %term
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k += i*i
; CHECK-LABEL: in @cubic,
; CHECK: %k: none
define void @cubic(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %term = mul i32 %i, %i
  %next = add i32 %k, %term
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k *= c
; CHECK-LABEL: in @multiply,
; CHECK: %k: geometric %s mul %c^i
define void @multiply(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = mul i32 %k, %c
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k *= i
; CHECK-LABEL: in @factorial,
; CHECK: %k: none
define void @factorial(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = mul i32 %k, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k <<= 1
; CHECK-LABEL: in @shift_left,
; CHECK: %k: geometric %s mul 2^i
define void @shift_left(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = shl i32 %k, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k /= c
; CHECK-LABEL: in @divide,
; CHECK: %k: geometric %s sdiv %c^i
define void @divide(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = sdiv i32 %k, %c
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = c / k
; CHECK-LABEL: in @divide_into,
; CHECK: %k: none
define void @divide_into(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = sdiv i32 %c, %k
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k >>= 1, from a start that is not negative
; CHECK-LABEL: in @shift_right,
; CHECK: %k: geometric %positive udiv 2^i
define void @shift_right(i32 %s, i32 %c) {
entry:
  %positive = and i32 %s, 65535
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %positive, %entry ], [ %next, %loop ]
  %next = ashr i32 %k, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; -1 >> 1 is not -1 / 2.
; CHECK-LABEL: in @shift_right_from_any,
; CHECK: %k: none
define void @shift_right_from_any(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = ashr i32 %k, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = (i8)(k + 1), from a start that fits
; CHECK-LABEL: in @byte,
; CHECK: %k: sext(i8 linear 1*i + -128)
define void @byte(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ -128, %entry ], [ %next, %loop ]
  %up = add i32 %k, 1
  %byte = trunc i32 %up to i8
  %next = sext i8 %byte to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 300
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; -129 does not.
; CHECK-LABEL: in @byte_too_low,
; CHECK: %k: none
define void @byte_too_low(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ -129, %entry ], [ %next, %loop ]
  %up = add i32 %k, 1
  %byte = trunc i32 %up to i8
  %next = sext i8 %byte to i32
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 300
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; k = (i8)k; k += 1
; CHECK-LABEL: in @byte_then_step,
; CHECK: %k: none
define void @byte_then_step(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %byte = trunc i32 %k to i8
  %wide = sext i8 %byte to i32
  %next = add i32 %wide, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 300
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
