; RUN: assay opt %s --verify --passes reassociate | FileCheck %s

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
