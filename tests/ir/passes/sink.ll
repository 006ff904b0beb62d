; RUN: assay opt %s --verify --passes sink | FileCheck %s
; RUN: keeps sink %s

; CHECK-LABEL: @one_arm_needs_it(
; CHECK: needs:
; CHECK-NEXT: load
; CHECK-NEXT: udiv
define i8 @one_arm_needs_it(i1 %c, ptr %p, i8 %y) {
entry:
  %x = load i8, ptr %p
  %q = udiv i8 %x, %y
  br i1 %c, label %needs, label %other
needs:
  ret i8 %q
other:
  ret i8 0
}

; CHECK-LABEL: @load_before_a_store(
; CHECK: load
; CHECK-NEXT: store
define i8 @load_before_a_store(i1 %c, ptr %p, ptr %q) {
entry:
  %x = load i8, ptr %p
  store i8 0, ptr %q
  br i1 %c, label %needs, label %other
needs:
  ret i8 %x
other:
  ret i8 0
}

; CHECK-LABEL: @not_into_a_loop(
; CHECK: mul
; CHECK: loop:
define void @not_into_a_loop(i1 %c, ptr %p, i8 %x) {
entry:
  %square = mul i8 %x, %x
  br label %loop
loop:
  br i1 %c, label %body, label %done
body:
  store i8 %square, ptr %p
  br label %loop
done:
  ret void
}

declare i8 @pure(ptr dereferenceable(8)) willreturn nounwind memory(none)
declare void @free(ptr)

; CHECK-LABEL: @call_before_a_free(
; CHECK: call i8 @pure
; CHECK-NEXT: call void @free
define i8 @call_before_a_free(i1 %c, ptr %p) {
entry:
  %x = call i8 @pure(ptr %p)
  call void @free(ptr %p)
  br i1 %c, label %needs, label %other
needs:
  ret i8 %x
other:
  ret i8 0
}

; CHECK-LABEL: @call_without_a_free(
; CHECK: needs:
; CHECK-NEXT: call i8 @pure
define i8 @call_without_a_free(i1 %c, ptr %p) {
entry:
  %x = call i8 @pure(ptr %p)
  br i1 %c, label %needs, label %other
needs:
  ret i8 %x
other:
  ret i8 0
}

declare i8 @effect()

; CHECK-LABEL: @whole_expression(
; CHECK: then:
; CHECK-NEXT: mul
; CHECK-NEXT: add
define i8 @whole_expression(i1 %c, i8 %x) {
entry:
  %square = mul i8 %x, %x
  %v = add i8 %square, 1
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  ret i8 0
}

; CHECK-LABEL: @load_with_no_write_between(
; CHECK: then:
; CHECK-NEXT: load
define i8 @load_with_no_write_between(i1 %c, ptr %p) {
entry:
  %v = load i8, ptr %p
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  ret i8 0
}

; CHECK-LABEL: @out_of_a_loop(
; CHECK: exit:
; CHECK-NEXT: mul
define i64 @out_of_a_loop(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %v = mul i64 %i, %i
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %v
}

; CHECK-LABEL: @keep_what_both_arms_need(
define i8 @keep_what_both_arms_need(i1 %c, i8 %x) {
entry:
  %v = mul i8 %x, %x
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  %w = add i8 %v, 1
  ret i8 %w
}

; CHECK-LABEL: @keep_what_the_merge_needs(
define i8 @keep_what_the_merge_needs(i1 %c, i8 %x, ptr %p) {
entry:
  %v = mul i8 %x, %x
  br i1 %c, label %then, label %join
then:
  store i8 0, ptr %p
  br label %join
join:
  ret i8 %v
}

; CHECK-LABEL: @keep_effect(
define i8 @keep_effect(i1 %c) {
entry:
  %v = call i8 @effect()
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  ret i8 0
}

; CHECK-LABEL: @keep_volatile_load(
define i8 @keep_volatile_load(i1 %c, ptr %p) {
entry:
  %v = load volatile i8, ptr %p
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  ret i8 0
}

; CHECK-LABEL: @keep_load_two_blocks_up(
define i8 @keep_load_two_blocks_up(i1 %c, ptr %p) {
entry:
  %v = load i8, ptr %p
  br label %middle
middle:
  store i8 0, ptr %p
  br i1 %c, label %then, label %done
then:
  ret i8 %v
done:
  ret i8 0
}
