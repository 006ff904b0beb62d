; RUN: assay opt %s --verify --passes sink | FileCheck %s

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
