; RUN: assay opt %s --verify --passes reassociate | FileCheck %s
; RUN: keeps reassociate %s

; CHECK-LABEL: @invariants_together(
; CHECK: [[BOTH:%.*]] = mul i8 %a, %b
; CHECK-NEXT: mul i8 %x, [[BOTH]]
define void @invariants_together(ptr %p, i8 %a, i8 %b, i1 %again) {
entry:
  br label %loop
loop:
  %x = load i8, ptr %p
  %inner = mul i8 %a, %x
  %outer = mul i8 %inner, %b
  store i8 %outer, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @carried_last(
; CHECK: [[BOTH:%.*]] = add i8 %x, %y
; CHECK-NEXT: add i8 %sum, [[BOTH]]
define i8 @carried_last(ptr %p, ptr %q, i1 %again) {
entry:
  br label %loop
loop:
  %sum = phi i8 [ 0, %entry ], [ %outer, %loop ]
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %inner = add nsw i8 %sum, %x
  %outer = add nsw i8 %inner, %y
  br i1 %again, label %loop, label %done
done:
  ret i8 %outer
}

; CHECK-LABEL: @floats(
; CHECK: fmul float %inner, %b
define void @floats(ptr %p, float %a, float %b, i1 %again) {
entry:
  br label %loop
loop:
  %x = load float, ptr %p
  %inner = fmul float %a, %x
  %outer = fmul float %inner, %b
  store float %outer, ptr %p
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @flags_are_dropped(
; CHECK: [[T:%.*]] = add i32 %a, %b
; CHECK-NEXT: add i32 %i, [[T]]
define void @flags_are_dropped(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = add nuw i32 %i, %a
  %r = add nuw i32 %s, %b
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @other_operation(
; CHECK: xor i32 %a, %b
define void @other_operation(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = xor i32 %a, %i
  %r = xor i32 %b, %s
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_outside_loops(
define i32 @keep_outside_loops(i32 %x, i32 %a, i32 %b) {
  %s = add i32 %x, %a
  %r = add i32 %s, %b
  ret i32 %r
}

; CHECK-LABEL: @keep_subtraction(
define void @keep_subtraction(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = sub i32 %i, %a
  %r = sub i32 %s, %b
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_two_operations(
define void @keep_two_operations(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = mul i32 %i, %a
  %r = add i32 %s, %b
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_shared_part(
define void @keep_shared_part(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = add i32 %i, %a
  store i32 %s, ptr %p
  %r = add i32 %s, %b
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_constant_outermost(
define void @keep_constant_outermost(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = add i32 %i, %a
  %r = add i32 %s, 5
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Widening needs the nsw.
; CHECK-LABEL: @keep_index_that_cannot_wrap(
define void @keep_index_that_cannot_wrap(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = add nsw i32 %i, %a
  %index = add nsw i32 %s, %b
  %r = sext i32 %index to i64
  store i64 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keep_invariants_together(
define void @keep_invariants_together(i32 %n, i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %s = add i32 %a, %b
  %r = add i32 %s, %i
  store i32 %r, ptr %p
  %i.next = add nuw i32 %i, 1
  %more = icmp ult i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
