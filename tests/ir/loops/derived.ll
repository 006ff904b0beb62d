; RUN: assay show --induction %s | FileCheck %s
; The class of a value that is computed from others.

; Operations on invariants
; CHECK-LABEL: in @invariants,
; CHECK: %sum: invariant %s + %c
; CHECK: %masked: invariant and(%s + %c, 255)
; CHECK: %varying: none
define void @invariants(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = add i32 %s, %c
  %masked = and i32 %sum, 255
  %varying = and i32 %i, %c
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A linear value and an invariant
; CHECK-LABEL: in @linear,
; CHECK: %plus: linear 1*i + %c
; CHECK: %minus: linear 1*i + -7
; CHECK: %from: linear -1*i + %c
; CHECK: %negated: linear -1*i + 0
; CHECK: %times: linear %c*i + 0
; CHECK: %shifted: linear 8*i + (8*%c)
; CHECK: %shifted_by_unknown: none
; CHECK: %power: none
; CHECK: %sum: linear 9*i + (8*%c - 7)
; CHECK: %difference: invariant %c + 7
; CHECK: %square: none
define void @linear(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %plus = add i32 %i, %c
  %minus = sub i32 %i, 7
  %from = sub i32 %c, %i
  %negated = sub i32 0, %i
  %times = mul i32 %i, %c
  %shifted = shl i32 %plus, 3
  %shifted_by_unknown = shl i32 %i, %c
  %power = shl i32 1, %i
  %sum = add i32 %shifted, %minus
  %difference = sub i32 %plus, %minus
  %square = mul i32 %i, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Termwise
; CHECK-LABEL: in @polynomials,
; CHECK: %next: polynomial 1*i*(i-1)/2 + 1*i + %s
; CHECK: %twice: polynomial 2*i*(i-1)/2 + 0*i + (2*%s)
; CHECK: %sum: polynomial 3*i*(i-1)/2 + 1*i + (3*%s)
; CHECK: %product: none
define void @polynomials(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = add i32 %k, %i
  %twice = shl i32 %k, 1
  %sum = add i32 %twice, %next
  %product = mul i32 %k, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A multiplying geometric value
; CHECK-LABEL: in @growing,
; CHECK: %next: geometric (3*%s) mul 3^i
; CHECK: %plus: geometric %s mul 3^i + %c
; CHECK: %negated: geometric (-%s) mul 3^i + (-%c)
; CHECK: %with_linear: none
define void @growing(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %next = mul i32 %k, 3
  %plus = add i32 %k, %c
  %negated = sub i32 0, %plus
  %with_linear = add i32 %k, %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A dividing one allows only a constant offset.
; CHECK-LABEL: in @shrinking,
; CHECK: %plus: geometric %s sdiv 2^i + %c
; CHECK: %minus: geometric %s sdiv 2^i + -1
; CHECK: %times: none
; CHECK: %negated: none
define void @shrinking(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %next, %loop ]
  %plus = add i32 %k, %c
  %minus = sub i32 %k, 1
  %times = mul i32 %k, 3
  %negated = sub i32 0, %k
  %next = sdiv i32 %k, 2
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Wrap-around and periodic values
; CHECK-LABEL: in @sequences,
; CHECK: %wrapped: wrap(2*%s, linear 2*i + 0)
; CHECK: %flipped: periodic(9, 4); in [4, 9]
; CHECK: %both: none
define void @sequences(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %k = phi i32 [ %s, %entry ], [ %i, %loop ]
  %t = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wrapped = mul i32 %k, 2
  %flipped = sub i32 9, %t
  %both = add i32 %k, %t
  %next = xor i32 %t, 5
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A select has the description that both its arms have.
; CHECK-LABEL: in @choices,
; CHECK: %a: linear
; CHECK: %b: linear
; CHECK: %equal: linear 1*i + 2
; CHECK: %unequal: none
define void @choices(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %odd = trunc i32 %i to i1
  %a = add i32 %i, 2
  %b = sub i32 %i, -2
  %equal = select i1 %odd, i32 %a, i32 %b
  %unequal = select i1 %odd, i32 %a, i32 %i
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A truncated counter wraps, so arithmetic on its extension has no class.
; CHECK-LABEL: in @narrow,
; CHECK: %byte: linear 1*i + 0
; CHECK: %wide: sext(i8 linear 1*i + 0); in [-128, 127]
; CHECK: %plus: none
define void @narrow(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %byte = trunc i32 %i to i8
  %wide = sext i8 %byte to i32
  %plus = add i32 %wide, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 300
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Unless the loop ends first.
; CHECK-LABEL: in @narrow_enough,
; CHECK: %byte: linear 1*i + 0
; CHECK: %wide: linear 1*i + 0; in [0, 99]
; CHECK: %plus: linear 1*i + 1
define void @narrow_enough(i32 %s, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %byte = trunc i32 %i to i8
  %wide = sext i8 %byte to i32
  %plus = add i32 %wide, 1
  %i.next = add i32 %i, 1
  %more = icmp ult i32 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: in @irreducible,
; CHECK-NEXT: irreducible
define void @irreducible(i1 %side) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %right ]
  br i1 %side, label %left, label %right
left:
  br i1 %side, label %exit, label %right
right:
  %i.next = add i32 %i, 1
  br i1 %side, label %left, label %loop
exit:
  ret void
}
