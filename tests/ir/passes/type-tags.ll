; RUN: assay opt %s --verify --passes globals,loads,dead-stores,licm | FileCheck %s
; RUN: assay opt %s --passes globals,loads,dead-stores,licm | assay validate %s -
; RUN: assay compile %s -S --target x86_64 | FileCheck %s --check-prefix=X86

; CHECK-LABEL: @other_type(
; CHECK: ret i32 7
; X86-LABEL: other_type:
; X86: mov eax, 7
define i32 @other_type(ptr %0, ptr %1, float %2) {
  store i32 7, ptr %0, align 4, !tbaa !10
  store float %2, ptr %1, align 4, !tbaa !11
  %4 = load i32, ptr %0, align 4, !tbaa !10
  ret i32 %4
}

; CHECK-LABEL: @other_field(
; CHECK: ret i32 7
; X86-LABEL: other_field:
; X86: mov eax, 7
define i32 @other_field(ptr %p, ptr %q) {
  store i32 7, ptr %p, !tbaa !13
  store i32 8, ptr %q, !tbaa !14
  %x = load i32, ptr %p, !tbaa !13
  ret i32 %x
}

; CHECK-LABEL: @field_and_its_type(
; CHECK: ret i32 %x
define i32 @field_and_its_type(ptr %p, ptr %q) {
  store i32 7, ptr %p, !tbaa !13
  store i32 8, ptr %q, !tbaa !10
  %x = load i32, ptr %p, !tbaa !13
  ret i32 %x
}

; CHECK-LABEL: @characters(
; CHECK: ret i32 %x
define i32 @characters(ptr %p, ptr %q) {
  store i32 7, ptr %p, !tbaa !10
  store i8 8, ptr %q, !tbaa !12
  %x = load i32, ptr %p, !tbaa !10
  ret i32 %x
}

; CHECK-LABEL: @punned(
; CHECK: ret i32 0
define i32 @punned(ptr %p) {
  store i32 7, ptr %p, !tbaa !10
  store float 0.0, ptr %p, !tbaa !11
  %x = load i32, ptr %p, !tbaa !10
  ret i32 %x
}

; CHECK-LABEL: @retyped(
; CHECK: store
define void @retyped(ptr %p) {
  %x = load i32, ptr %p, !tbaa !12
  store i32 %x, ptr %p, !tbaa !10
  ret void
}

; CHECK-LABEL: @bound_in_memory(
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load
define void @bound_in_memory(ptr %p, ptr %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr %p, i32 %i
  store float 0.0, ptr %at, !tbaa !11
  %next = add i32 %i, 1
  %n = load i32, ptr %count, !tbaa !10
  %bound = and i32 %n, 1
  %more = icmp ule i32 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
