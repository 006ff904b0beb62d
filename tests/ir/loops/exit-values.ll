; RUN: assay opt %s --passes exit-values,simplify,cfg --verify | FileCheck %s
; RUN: assay diff %s
; What a loop leaves behind is its closed form at the trip count, and an idle loop then goes.

@sink = global i32 0

; k = 1; k += 2*i + 100
; CHECK-LABEL: @polynomial(
; CHECK-NOT: phi
; CHECK: ret i32 19901
define i32 @polynomial(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  %wide = sext i8 %i to i32
  %twice = shl i32 %wide, 1
  %term = add i32 %twice, 100
  %next = add i32 %k, %term
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; k += i*i has no closed form here.
; CHECK-LABEL: @squares(
; CHECK: phi
define i32 @squares(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  %wide = sext i8 %i to i32
  %term = mul i32 %wide, %wide
  %next = add i32 %k, %term
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; k = 1 - k is chosen by the parity of the count, and is 0 if the loop is never entered.
; CHECK-LABEL: @parity(
; CHECK-NOT: phi
; CHECK: ret i32
define i32 @parity(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = sub i32 1, %k
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; MIN / 2^31
; CHECK-LABEL: @halving(
; CHECK-NOT: phi
; CHECK: ret i32 -1
define i32 @halving(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ -2147483648, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 31
  br i1 %more, label %body, label %exit
body:
  %next = sdiv i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; MIN / 2^32
; CHECK-LABEL: @halving_once_more(
; CHECK-NOT: phi
; CHECK: ret i32 0
define i32 @halving_once_more(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ -2147483648, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 32
  br i1 %more, label %body, label %exit
body:
  %next = sdiv i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; 2^32 + 5
; CHECK-LABEL: @doubling(
; CHECK-NOT: phi
; CHECK: ret i32 5
define i32 @doubling(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 32
  br i1 %more, label %body, label %exit
body:
  %next = mul i32 %k, 2
  %i.next = add i8 %i, 1
  br label %loop
exit:
  %plus = add i32 %k, 5
  ret i32 %plus
}

; The value is known, but the loop must stay.
; CHECK-LABEL: @with_effect(
; CHECK: store volatile
; CHECK: ret i32 300
define i32 @with_effect(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i8 %i, 100
  br i1 %more, label %body, label %exit
body:
  store volatile i32 %k, ptr @sink
  %next = add i32 %k, 3
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 %k
}

; It never ends if n is 127.
; CHECK-LABEL: @perhaps_endless(
; CHECK: phi i8
define i32 @perhaps_endless(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp sle i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %next = add i32 %k, 3
  %i.next = add i8 %i, 1
  br label %loop
exit:
  ret i32 0
}
