; Each function is validated against itself with the marked change: `;>` lines are the target's,
; and lines that end in `;<` the source's.
; RUN: expect_named_verdicts %s

@kept = global ptr null

declare void @work() nounwind
declare ptr @pass(ptr) nounwind
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @look(ptr captures(address)) nounwind
declare void @fill(ptr writeonly captures(none) initializes((0, 4))) nounwind
declare void @update(ptr captures(none)) nounwind

; Type tags

define i32 @right_load_past_other_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i64 2, ptr %q, !tbaa !11
  %v = load i32, ptr %p, !tbaa !10 ;<
  ret i32 %v ;<
;>ret i32 1
}

define i32 @doubtful_store_tagged_like_a_load(ptr %p, ptr %q) {
  %v = load i32, ptr %p ;<
  %w = load i32, ptr %p, !tbaa !10 ;<
  store i64 1, ptr %q ;<
  %x = load i64, ptr %q, !tbaa !11 ;<
;>store i64 1, ptr %q, !tbaa !11
;>%v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

define i32 @doubtful_load_past_store_that_takes_the_type_away(ptr %p, ptr %q) {
  store i64 1, ptr %q, !tbaa !11
  store i64 2, ptr %q ;<
  %v = load i32, ptr %p, !tbaa !10
;>store i64 2, ptr %q
  ret i32 %v
}

define i32 @doubtful_load_past_untagged_store_of_a_local(ptr %p, ptr %q) {
  %local = alloca i8
  store i64 1, ptr %q, !tbaa !11
;>%v = load i32, ptr %p, !tbaa !10
  store ptr %local, ptr %q
  %v = load i32, ptr %p, !tbaa !10 ;<
  ret i32 %v
}

define i32 @doubtful_load_past_untagged_store_to_an_escaped_local() {
  %local = alloca i64
  %p = call ptr @pass(ptr %local)
  %old = load i32, ptr %local
  store i64 1, ptr %p, !tbaa !11
;>%v = load i32, ptr %local, !tbaa !10
  store i32 %old, ptr %local
  %v = load i32, ptr %local, !tbaa !10 ;<
  ret i32 %v
}

define i32 @doubtful_type_kept_across_a_call(ptr %p, ptr %q) {
  %first = load i32, ptr %p, !tbaa !10
  call void @work()
  %v = load i32, ptr %p ;<
;>%w = load i32, ptr %p
  store i64 1, ptr %q, !tbaa !11
  %w = load i32, ptr %p ;<
  ret i32 %w
}

define i32 @doubtful_tag_from_before_a_call(ptr %p) {
  %first = load i32, ptr %p, !tbaa !10
  call void @work()
  %v = load i32, ptr %p ;<
;>%v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

define i32 @doubtful_load_past_loop_once_the_untagged_store_is_gone(ptr %p, ptr %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %p, !tbaa !10
  store i32 %v, ptr %p ;<
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  store i64 1, ptr %q, !tbaa !11
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  %w = load i32, ptr %p ;<
  ret i32 %w ;<
;>ret i32 %v
}

define void @doubtful_untagged_stores_dropped_around_a_loop(ptr %p, ptr %q, i32 noundef %n) {
entry:
  store i32 5, ptr %p, !tbaa !10
  store i32 5, ptr %p ;<
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  store i64 1, ptr %q, !tbaa !11
  store i32 5, ptr %p ;<
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @wrong_beside_padding_in_a_huge_object(ptr noundef %p) {
  %far = getelementptr inbounds i8, ptr %p, i64 8589934592
  store i64 1, ptr %far, !tbaa.struct !15
  ret i32 1 ;<
;>ret i32 2
}

define i8 @wrong_initializes_read_early_and_by_an_alias(ptr noundef %p, ptr noundef %q) { ;<
;>define i8 @wrong_initializes_read_early_and_by_an_alias(ptr noundef initializes((0, 1)) %p, ptr noundef %q) {
  %early = load i8, ptr %p
  %other = load i8, ptr %q
  store i8 1, ptr %p
  %same = icmp eq ptr %p, %q
  %r = select i1 %same, i8 %early, i8 0
  ret i8 %r
}

define i8 @unrefuted_early_load_leaves_memory_alone(ptr noundef dereferenceable(1) initializes((0, 1)) %p, ptr noundef %q) {
;>%unused = load i8, ptr %p
  %other = load i8, ptr %q
  store i8 1, ptr %p
  ret i8 %other
}

define void @unrefuted_initializes_with_a_speculated_load(ptr noundef dereferenceable(1) initializes((0, 1)) %p) {
;>%unused = load i8, ptr %p
  ret void
}

define void @right_initializes_dropped_over_poison(ptr noundef initializes((0, 1)) %p, ptr noundef %q) { ;<
;>define void @right_initializes_dropped_over_poison(ptr noundef %p, ptr noundef %q) {
  store i8 poison, ptr %q
  ret void
}

define i32 @doubtful_type_kept_into_a_new_lifetime() {
  %local = alloca i64
  call void @llvm.lifetime.start.p0(ptr %local)
  store i64 1, ptr %local, !tbaa !11
  call void @llvm.lifetime.end.p0(ptr %local)
  call void @llvm.lifetime.start.p0(ptr %local)
  store i32 2, ptr %local, !tbaa !10
  ret i32 2 ;<
;>ret i32 99
}

define void @doubtful_tag_from_before_a_call_with_the_same_bytes(ptr %p) {
  store i32 0, ptr %p, !tbaa !10
  store i32 0, ptr %p, !tbaa !10
  call void @work()
  store i32 0, ptr %p, !tbaa !11
  store i32 7, ptr %p, !tbaa !11 ;<
;>store i32 7, ptr %p, !tbaa !10
  ret void
}

define i32 @wrong_load_past_char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !10
  store i8 2, ptr %q, !tbaa !12
  %v = load i32, ptr %p, !tbaa !10 ;<
  ret i32 %v ;<
;>ret i32 1
}

define void @right_stores_swapped(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !13 ;<
  store i32 2, ptr %q, !tbaa !14
;>store i32 1, ptr %p, !tbaa !13
  ret void
}

define void @wrong_field_swapped_with_scalar(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !13 ;<
  store i32 2, ptr %q, !tbaa !10
;>store i32 1, ptr %p, !tbaa !13
  ret void
}

define i32 @right_tag_made_general(ptr %p) {
  %v = load i32, ptr %p, !tbaa !13 ;<
;>%v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

define i32 @wrong_tag_made_specific(ptr %p) {
  %v = load i32, ptr %p, !tbaa !10 ;<
;>%v = load i32, ptr %p, !tbaa !13
  ret i32 %v
}

define i32 @wrong_tag_invented(ptr %p) {
  %v = load i32, ptr %p ;<
;>%v = load i32, ptr %p, !tbaa !10
  ret i32 %v
}

define void @wrong_wide_store_keeps_one_tag(ptr %p) {
  %second = getelementptr inbounds i8, ptr %p, i64 4
  store i32 0, ptr %p, !tbaa !13 ;<
  store i32 0, ptr %second, !tbaa !14 ;<
;>store i64 0, ptr %p, align 4, !tbaa !13
  ret void
}

define void @right_wide_store_has_common_tag(ptr %p) {
  %second = getelementptr inbounds i8, ptr %p, i64 4
  store i32 0, ptr %p, !tbaa !13 ;<
  store i32 0, ptr %second, !tbaa !14 ;<
;>store i64 0, ptr %p, align 4, !tbaa !10
  ret void
}

define i32 @wrong_local_has_two_types() {
  %local = alloca i32
  store i32 1, ptr %local, !tbaa !10
  %v = load i32, ptr %local ;<
;>%v = load i32, ptr %local, !tbaa !11
  ret i32 %v
}

define void @right_load_hoisted(ptr %p, ptr %q, i64 noundef %n) {
entry:
;>%v = load i32, ptr %p, !tbaa !10, !noundef !{}
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p, !tbaa !10, !noundef !{} ;<
  %wide = zext i32 %v to i64
  %at = getelementptr inbounds i64, ptr %q, i64 %i
  store i64 %wide, ptr %at, align 8, !tbaa !11
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @right_padding_not_copied(ptr noalias %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 8, i1 false), !tbaa.struct !15 ;<
;>call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 4, i1 false), !tbaa !10
  ret void
}

define void @wrong_fields_invented(ptr noalias %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false) ;<
;>call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false), !tbaa.struct !15
  ret void
}

; Invariant loads

define i32 @right_invariant_reused(ptr %p) {
  %a = load i32, ptr %p, !invariant.load !{}
  call void @work()
  %b = load i32, ptr %p, !invariant.load !{} ;<
  ret i32 %b ;<
;>ret i32 %a
}

define i32 @wrong_invariant_invented(ptr %p) {
  %a = load i32, ptr %p ;<
;>%a = load i32, ptr %p, !invariant.load !{}
  ret i32 %a
}

define void @wrong_store_taken_for_invariant(ptr noundef %p) {
  store i32 0, ptr %p
  store i32 1, ptr %p, !invariant.load !{} ;<
;>store i32 2, ptr %p
  ret void
}

; Scopes

define i32 @right_load_past_other_scope(ptr %p, ptr %q) {
  store i32 1, ptr %p, !alias.scope !22
  store i32 2, ptr %q, !noalias !22
  %v = load i32, ptr %p, !alias.scope !22 ;<
  ret i32 %v ;<
;>ret i32 1
}

define i32 @wrong_scope_invented(ptr %p, ptr %q) {
  store i32 2, ptr %q, !noalias !22
  %v = load i32, ptr %p ;<
;>%v = load i32, ptr %p, !alias.scope !22
  ret i32 %v
}

define i32 @wrong_reads_may_share_scopes(ptr noundef %p, ptr noundef %q) {
  %a = load i32, ptr %p, !alias.scope !22
  %b = load i32, ptr %q, !noalias !22
  %same = icmp eq ptr %p, %q
  %r = zext i1 %same to i32
  ret i32 %r ;<
;>ret i32 0
}

define void @right_scopes_kept_in_loop(ptr %p, ptr %q, i64 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds i8, ptr %p, i64 %i
  %to = getelementptr inbounds i8, ptr %q, i64 %i
  %v = load i8, ptr %from, !alias.scope !22
  store i8 %v, ptr %to, !noalias !22
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, %n ;<
;>%more = icmp ugt i64 %n, %next
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_declaration_hoisted(ptr %p, i64 noundef %n) {
entry:
;>call void @llvm.experimental.noalias.scope.decl(metadata !22)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.experimental.noalias.scope.decl(metadata !22) ;<
  %next = add nuw i64 %i, 1
  %from = getelementptr inbounds i8, ptr %p, i64 %i
  %to = getelementptr inbounds i8, ptr %p, i64 %next
  %v = load i8, ptr %from, !alias.scope !22
  store i8 %v, ptr %to, !noalias !22
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @helper_copies(ptr noalias %to, ptr %from) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}

define void @right_parameter_becomes_scope(ptr %to, ptr %from) {
  call void @helper_copies(ptr %to, ptr %from) ;<
;>call void @llvm.experimental.noalias.scope.decl(metadata !22)
;>%v = load i32, ptr %from, !noalias !22
;>store i32 %v, ptr %to, !alias.scope !22
  ret void
}

; Assume bundles

define i1 @right_nonnull_used(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  %is_null = icmp eq ptr %p, null
  ret i1 %is_null ;<
;>ret i1 false
}

define i8 @right_load_speculated(ptr %p, i1 %wanted) {
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr %p, i64 1) ]
;>%early = load i8, ptr %p
  ret i8 0
}

define void @right_alignment_with_offset(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16, i64 4) ]
  %at = getelementptr i8, ptr %p, i64 12
  store i8 0, ptr %at ;<
;>store i8 0, ptr %at, align 16
  ret void
}

define void @wrong_bundle_invented(ptr noundef %p) {
;>call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  ret void
}

define i8 @right_separate_storage(ptr %p, ptr %q) {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  store i8 1, ptr %p
  store i8 2, ptr %q
  %v = load i8, ptr %p
  ret i8 %v ;<
;>ret i8 1
}

define void @doubtful_noalias_taken_for_separate(ptr noalias noundef %p, ptr noundef %q) {
;>call void @llvm.assume(i1 true) [ "separate_storage"(ptr %p, ptr %q) ]
  ret void
}

; Attributes

define void @right_initializes_inferred(ptr %p, i1 %c) { ;<
;>define void @right_initializes_inferred(ptr initializes((0, 8)) %p, i1 %c) {
  call void @fill(ptr %p)
  %second = getelementptr i8, ptr %p, i64 4
  store i32 0, ptr %second
  ret void
}

define void @right_initializes_from_alias(ptr %to, ptr %from) { ;<
;>define void @right_initializes_from_alias(ptr initializes((0, 4)) %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}

define void @wrong_initializes_on_one_path(ptr %p, i1 %c) { ;<
;>define void @wrong_initializes_on_one_path(ptr initializes((0, 4)) %p, i1 %c) {
  br i1 %c, label %write, label %done
write:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}

define i32 @right_store_before_initializer() {
  %local = alloca i32
  store i32 1, ptr %local ;<
  call void @fill(ptr %local)
  %v = load i32, ptr %local
  ret i32 %v
}

define i32 @wrong_store_before_update() {
  %local = alloca i32
  store i32 1, ptr %local ;<
  call void @update(ptr %local)
  %v = load i32, ptr %local
  ret i32 %v
}

define ptr @right_captured_by_result(ptr %p) { ;<
;>define ptr @right_captured_by_result(ptr captures(address, ret: address, provenance) %p) {
  call void @look(ptr %p)
  ret ptr %p
}

define void @wrong_captured_by_store(ptr %p) { ;<
;>define void @wrong_captured_by_store(ptr captures(ret: address, provenance) %p) {
  store ptr %p, ptr @kept
  ret void
}

define void @wrong_captured_by_copy(ptr %p) { ;<
;>define void @wrong_captured_by_copy(ptr captures(none) %p) {
  %cell = alloca ptr
  store ptr %p, ptr %cell
  call void @llvm.memcpy.p0.p0.i64(ptr @kept, ptr %cell, i64 8, i1 false)
  ret void
}

define void @unrefuted_copy_that_captures_becomes_a_store(ptr captures(address) %p) {
  %cell = alloca ptr ;<
  store ptr %p, ptr %cell ;<
  call void @llvm.memcpy.p0.p0.i64(ptr @kept, ptr %cell, i64 8, i1 false) ;<
;>store ptr %p, ptr @kept
  ret void
}

declare noalias ptr @malloc(i64) nounwind

define ptr @right_fresh_result() { ;<
;>define noalias ptr @right_fresh_result() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

define ptr @doubtful_fresh_result_is_kept() { ;<
;>define noalias ptr @doubtful_fresh_result_is_kept() {
  %p = call ptr @malloc(i64 8)
  store ptr %p, ptr @kept
  ret ptr %p
}

declare void @keep(ptr) nounwind

define void @right_tail_before_a_local_escapes() {
  %cell = alloca i32
  call void @work() ;<
;>tail call void @work()
  call void @keep(ptr %cell)
  ret void
}

define void @doubtful_tail_after_a_local_escapes() {
  %cell = alloca i32
  call void @keep(ptr %cell)
  call void @work() ;<
;>tail call void @work()
  ret void
}

declare void @set(ptr captures(none)) nounwind willreturn

define i1 @wrong_call_dropped_with_the_local_that_it_sets() {
  %cell = alloca i8 ;<
  call void @set(ptr %cell) ;<
  %x = load i8, ptr %cell, !noundef !{} ;<
  ret i1 true ;<
;>ret i1 false
}

define ptr @wrong_provenance_returned(ptr %p) { ;<
;>define ptr @wrong_provenance_returned(ptr captures(address) %p) {
  ret ptr %p
}

define void @right_dead_on_return(ptr dead_on_return %p) {
  store i32 1, ptr %p ;<
  ret void
}

define void @wrong_dead_on_return(ptr %p) { ;<
;>define void @wrong_dead_on_return(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}

define void @right_writable_used(ptr dead_on_return writable dereferenceable(1) %p) {
;>store i8 1, ptr %p
  ret void
}

define void @wrong_writable_invented(ptr dereferenceable(1) %p) { ;<
;>define void @wrong_writable_invented(ptr writable dereferenceable(1) %p) {
  ret void
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"long", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!10 = !{!2, !2, i64 0}
!11 = !{!3, !3, i64 0}
!12 = !{!1, !1, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{i64 0, i64 4, !10}
!20 = distinct !{!20}
!21 = distinct !{!21, !20}
!22 = !{!21}
