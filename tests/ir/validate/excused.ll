; Changes that LLVM makes, and that a too literal reading would refute.
; RUN: expect_named_verdicts %s

define i8 @right_bare_tag_in_its_newer_form(ptr %p) {
  %v = load i8, ptr %p, !tbaa !2 ;<
;>%v = load i8, ptr %p, !tbaa !4
  ret i8 %v
}

define i8 @wrong_bare_tag_of_another_type(ptr %p) {
  %v = load i8, ptr %p, !tbaa !2 ;<
;>%v = load i8, ptr %p, !tbaa !5
  ret i8 %v
}

define i8 @doubtful_wide_load_over_a_gap(ptr %p) {
  %gap = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %p, !tbaa !4 ;<
;>%both = load <2 x i8>, ptr %p, align 1, !tbaa !4
;>%v = extractelement <2 x i8> %both, i32 0
  store i8 0, ptr %gap
  ret i8 %v
}

define internal i32 @right_copy_reader(ptr byval(i32) align 4 %copy) {
  %v = load i32, ptr %copy
  ret i32 %v
}

define i32 @doubtful_byval_original_taken_for_aligned(ptr %p) {
  %v = call i32 @right_copy_reader(ptr byval(i32) align 4 %p) ;<
;>%v = load i32, ptr %p, align 4
  ret i32 %v
}

define internal void @right_device_writer() {
  store volatile i8 0, ptr null
  ret void
}

define void @right_willreturn_lost_by_inlining() {
  call void @right_device_writer() willreturn ;<
;>store volatile i8 0, ptr null
  ret void
}

!0 = !{!"types"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"int", !1}
!4 = !{!3, !3, i64 0, i64 0}
!5 = !{!"float", !1, i64 0}
