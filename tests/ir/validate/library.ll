; Calls of the C, C++ and Rust libraries. `;>` lines are the target's, and lines that end in `;<` the
; source's. An `unproved` pair is wrong, though perhaps on no input that the interpreter can make.
; An `unrefuted` one is right, but has no formula.
; RUN: sed '/;<$/d; s/^;>//' %s >target.ll
; RUN: exits 1 assay validate %s target.ll --timeout 60 --json >out
; RUN: jq -r '.name + " " + .verdict' out | tee /dev/stderr | exits 1 grep -vE '^(right.* proved|wrong.* refuted|unproved.* (refuted|unknown)|unrefuted.* (proved|unknown))$'

target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"

@hi = private constant [3 x i8] c"hi\00"
@ho = private constant [3 x i8] c"ho\00"
@hi.line = private constant [4 x i8] c"hi\0A\00"
@format.s = private constant [3 x i8] c"%s\00"
@format.line = private constant [4 x i8] c"%s\0A\00"
@format.c = private constant [3 x i8] c"%c\00"

declare i32 @printf(ptr, ...)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @puts(ptr)
declare i32 @putchar(i32)
declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i64 @strtol(ptr, ptr, i32)
declare i64 @strlen(ptr captures(none)) nocallback nofree nounwind willreturn memory(argmem: read)
declare ptr @strchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @stpcpy(ptr, ptr)
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @memset(ptr, i32, i64)
declare i64 @strlcpy(ptr, ptr, i64)
declare void @free(ptr)
declare ptr @_Znwm(i64) nobuiltin
declare void @_ZdlPvm(ptr, i64) nobuiltin
declare ptr @__rust_alloc_zeroed(i64, i64)
declare void @__rust_dealloc(ptr, i64, i64)

define void @right_puts() {
  call i32 (ptr, ...) @printf(ptr @hi.line) ;<
;> call i32 @puts(ptr @hi)
  ret void
}

define void @wrong_puts_adds_a_line() {
  call i32 (ptr, ...) @printf(ptr @hi) ;<
;> call i32 @puts(ptr @hi)
  ret void
}

define void @right_puts_of_any_string(ptr %s) {
  call i32 (ptr, ...) @printf(ptr @format.line, ptr %s) ;<
;> call i32 @puts(ptr %s)
  ret void
}

define void @wrong_puts_of_another_string(ptr %s, ptr %t) {
  call i32 (ptr, ...) @printf(ptr @format.line, ptr %s) ;<
;> call i32 @puts(ptr %t)
  ret void
}

define i32 @unproved_result_of_puts() {
  %n = call i32 (ptr, ...) @printf(ptr @hi.line) ;<
;> %n = call i32 @puts(ptr @hi)
  ret i32 %n
}

define void @right_putchar(i32 %c) {
  call i32 (ptr, ...) @printf(ptr @format.c, i32 %c) ;<
;> call i32 @putchar(i32 %c)
  ret void
}

define void @right_fwrite(ptr %f) {
  call i32 (ptr, ptr, ...) @fprintf(ptr %f, ptr @hi) ;<
;> call i64 @fwrite(ptr @hi, i64 2, i64 1, ptr %f)
  ret void
}

define void @wrong_fwrite_of_other_text(ptr %f) {
  call i32 (ptr, ptr, ...) @fprintf(ptr %f, ptr @hi) ;<
;> call i64 @fwrite(ptr @ho, i64 2, i64 1, ptr %f)
  ret void
}

define void @wrong_stream(ptr %f, ptr %g, ptr %s) {
  call i32 (ptr, ptr, ...) @fprintf(ptr %f, ptr @format.s, ptr %s) ;<
;> call i32 @fputs(ptr %s, ptr %g)
  ret void
}

define void @right_fputs(ptr %f, ptr %s) {
  call i32 (ptr, ptr, ...) @fprintf(ptr %f, ptr @format.s, ptr %s) ;<
;> call i32 @fputs(ptr %s, ptr %f)
  ret void
}

define void @right_strcpy_for_sprintf(ptr %d, ptr %s) {
  call i32 (ptr, ptr, ...) @sprintf(ptr %d, ptr @format.s, ptr %s) ;<
;> call ptr @strcpy(ptr %d, ptr %s)
  ret void
}

define i1 @right_empty_string(ptr %s) {
  %n = call i64 @strlen(ptr %s) ;<
  %r = icmp eq i64 %n, 0 ;<
;> %c = load i8, ptr %s
;> %r = icmp eq i8 %c, 0
  ret i1 %r
}

define i64 @unproved_short_string(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  ret i64 %n ;<
;> %low = and i64 %n, 1048575
;> ret i64 %low
}

define i64 @right_length_of_either(i1 %c) {
  %s = select i1 %c, ptr @hi, ptr @hi.line ;<
  %n = call i64 @strlen(ptr %s) ;<
;> %n = select i1 %c, i64 2, i64 3
  ret i64 %n
}

define i64 @wrong_length_across_a_store(ptr %s, ptr %p) {
;> %n = call i64 @strlen(ptr %s)
  store i8 0, ptr %p
  %n = call i64 @strlen(ptr %s) ;<
  ret i64 %n
}

define ptr @right_end_of_string(ptr %s) {
  %p = call ptr @strchr(ptr %s, i32 0) ;<
;> %n = call i64 @strlen(ptr %s)
;> %p = getelementptr inbounds i8, ptr %s, i64 %n
  ret ptr %p
}

define ptr @right_memchr(i32 %c) {
  %p = call ptr @strchr(ptr @hi, i32 %c) ;<
;> %p = call ptr @memchr(ptr @hi, i32 %c, i64 3)
  ret ptr %p
}

define ptr @wrong_memchr_misses_the_end(i32 %c) {
  %p = call ptr @strchr(ptr @hi, i32 %c) ;<
;> %p = call ptr @memchr(ptr @hi, i32 %c, i64 2)
  ret ptr %p
}

define void @right_copy(ptr %d) {
  call ptr @strcpy(ptr %d, ptr @hi) ;<
;> call ptr @memcpy(ptr %d, ptr @hi, i64 3)
  ret void
}

define void @wrong_copy_without_nul(ptr %d) {
  call ptr @strcpy(ptr %d, ptr @hi) ;<
;> call ptr @memcpy(ptr %d, ptr @hi, i64 2)
  ret void
}

define ptr @wrong_result_of_stpcpy(ptr %d, ptr %s) {
  %p = call ptr @stpcpy(ptr %d, ptr %s) ;<
;> %p = call ptr @strcpy(ptr %d, ptr %s)
  ret ptr %p
}

define void @unproved_readonly_destination(ptr %d, ptr %s) {
  call ptr @stpcpy(ptr %d, ptr %s) ;<
;> call ptr @strcpy(ptr readonly %d, ptr %s)
  ret void
}

define i1 @right_bcmp(ptr %p, ptr %q, i64 %n) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 %n) ;<
;> %o = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}

define i1 @wrong_sign_of_bcmp(ptr %p, ptr %q, i64 %n) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 %n) ;<
;> %o = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
  %r = icmp slt i32 %o, 0
  ret i1 %r
}

define i1 @right_loads(ptr %p, ptr %q) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 2) ;<
  %r = icmp eq i32 %o, 0 ;<
;> %x = load i16, ptr %p, align 1
;> %y = load i16, ptr %q, align 1
;> %r = icmp eq i16 %x, %y
  ret i1 %r
}

define i1 @wrong_order_of_loads(ptr %p, ptr %q) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 2) ;<
  %r = icmp slt i32 %o, 0 ;<
;> %x = load i16, ptr %p, align 1
;> %y = load i16, ptr %q, align 1
;> %r = icmp ult i16 %x, %y
  ret i1 %r
}

define i1 @right_memcmp_for_strcmp(ptr dereferenceable(3) %s) {
  %o = call i32 @strcmp(ptr %s, ptr @hi) ;<
;> %o = call i32 @memcmp(ptr %s, ptr @hi, i64 3)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}

define i1 @wrong_memcmp_past_the_end(ptr %s) {
  %o = call i32 @strcmp(ptr %s, ptr @hi) ;<
;> %o = call i32 @memcmp(ptr %s, ptr @hi, i64 3)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}

define i32 @right_folded_order() {
  %o = call i32 @strcmp(ptr @hi, ptr @ho) ;<
  ret i32 %o ;<
;> ret i32 -1
}

define i32 @unproved_folded_order() {
  %o = call i32 @strcmp(ptr @hi, ptr @ho) ;<
  ret i32 %o ;<
;> ret i32 1
}

define void @right_check_that_passes(ptr %d) {
  call ptr @__memcpy_chk(ptr %d, ptr @hi, i64 3, i64 8) ;<
;> call ptr @memcpy(ptr %d, ptr @hi, i64 3)
  ret void
}

define void @wrong_check_that_fails(ptr %d) {
  call ptr @__memcpy_chk(ptr %d, ptr @hi, i64 3, i64 2) ;<
;> call ptr @memcpy(ptr %d, ptr @hi, i64 3)
  ret void
}

define i32 @right_elided_new(i32 %x) {
  %p = call ptr @_Znwm(i64 4) builtin ;<
  store i32 %x, ptr %p ;<
  %y = load i32, ptr %p ;<
  call void @_ZdlPvm(ptr %p, i64 4) builtin ;<
  ret i32 %y ;<
;> ret i32 %x
}

define i32 @wrong_elided_new(i32 %x) {
  %p = call ptr @_Znwm(i64 4) builtin ;<
  store i32 %x, ptr %p ;<
  %y = load i32, ptr %p ;<
  call void @_ZdlPvm(ptr %p, i64 4) builtin ;<
  ret i32 %y ;<
;> ret i32 0
}

define i32 @unproved_elided_replaceable_new(i32 %x) {
  %p = call ptr @_Znwm(i64 4) ;<
  store i32 %x, ptr %p ;<
  %y = load i32, ptr %p ;<
  call void @_ZdlPvm(ptr %p, i64 4) ;<
  ret i32 %y ;<
;> ret i32 %x
}

define i32 @right_elided_rust_block() {
  %p = call ptr @__rust_alloc_zeroed(i64 4, i64 4) ;<
  %y = load i32, ptr %p ;<
  call void @__rust_dealloc(ptr %p, i64 4, i64 4) ;<
  ret i32 %y ;<
;> ret i32 0
}

define ptr @right_one_of_two_elided(i64 %n) {
  %unused = call ptr @malloc(i64 %n) ;<
  %p = call ptr @malloc(i64 8)
  call void @free(ptr %unused) ;<
  ret ptr %p
}

define ptr @right_size_of_new() {
  %p = call ptr @_Znwm(i64 8) builtin ;<
;> %p = call nonnull dereferenceable(8) ptr @_Znwm(i64 8) builtin
  ret ptr %p
}

define ptr @wrong_size_of_new() {
  %p = call ptr @_Znwm(i64 8) builtin ;<
;> %p = call nonnull dereferenceable(9) ptr @_Znwm(i64 8) builtin
  ret ptr %p
}

define ptr @right_calloc(i64 %n) {
  %p = call ptr @malloc(i64 %n) ;<
  call ptr @memset(ptr %p, i32 0, i64 %n) ;<
;> %p = call ptr @calloc(i64 1, i64 %n)
  ret ptr %p
}

define ptr @unproved_malloc_for_calloc(i64 %n) {
  %p = call ptr @calloc(i64 1, i64 %n) ;<
;> %p = call ptr @malloc(i64 %n)
  ret ptr %p
}

define void @right_hoisted_length(ptr %s, ptr noalias %d) {
entry:
;> %n = call i64 @strlen(ptr %s)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %n = call i64 @strlen(ptr %s) ;<
  %p = getelementptr inbounds i8, ptr %d, i64 %i
  store i8 0, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_hoisted_length(ptr %s, ptr %d) {
entry:
;> %n = call i64 @strlen(ptr %s)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %n = call i64 @strlen(ptr %s) ;<
  %p = getelementptr inbounds i8, ptr %d, i64 %i
  store i8 0, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @unrefuted_strlcpy_of_nothing(ptr %d, ptr %s) {
  %n = call i64 @strlcpy(ptr %d, ptr %s, i64 1) ;<
;> store i8 0, ptr %d
;> %n = call i64 @strlen(ptr %s)
  ret i64 %n
}

define i64 @unrefuted_misaligned_end(ptr nonnull %end) {
  %n = call i64 @strtol(ptr @hi, ptr %end, i32 10) ;<
  ret i64 %n ;<
;> store ptr @hi, ptr %end, align 8
;> ret i64 0
}

define i64 @unproved_scope_past_the_first_byte(ptr %s) {
  %p = getelementptr i8, ptr %s, i64 5
  store i8 0, ptr %p, !alias.scope !0
  %n = call i64 @strlen(ptr %s) ;<
;> %n = call i64 @strlen(ptr nonnull %s), !noalias !0
  ret i64 %n
}

define void @right_invoked_puts(ptr %p) personality ptr null {
  store i8 1, ptr %p
  invoke i32 (ptr, ...) @printf(ptr @hi.line) to label %done unwind label %pad ;<
;> invoke i32 @puts(ptr @hi) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  ret void
}

define void @wrong_family() {
  %p = call ptr @_Znwm(i64 4) builtin
  call void @_ZdlPvm(ptr %p, i64 4) builtin ;<
;> call void @free(ptr %p)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
