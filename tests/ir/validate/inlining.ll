; Callees that the target has inlined, and that lockstep therefore copies into the source. The form
; is that of aliasing.ll.
; RUN: expect_named_verdicts %s

declare void @use(i32)
declare void @look(ptr)
declare i1 @again()
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.va_start.p0(ptr)

; Its loop has two entries, which induction cannot follow.
define i32 @helper_counts(i1 noundef %c) {
entry:
  br i1 %c, label %first, label %second
first:
  %i = phi i32 [0, %entry], [%next, %second]
  call void @use(i32 %i)
  br label %second
second:
  %j = phi i32 [1, %entry], [%i, %first]
  %next = add i32 %j, 2
  %more = call i1 @again()
  br i1 %more, label %first, label %done
done:
  ret i32 %next
}

define i32 @right_loop_inlined(i1 noundef %c) {
entry:
  %next = call i32 @helper_counts(i1 %c) ;<
;>br i1 %c, label %first, label %second
;>first:
;>%i = phi i32 [0, %entry], [%next, %second]
;>call void @use(i32 %i)
;>br label %second
;>second:
;>%j = phi i32 [1, %entry], [%i, %first]
;>%next = add i32 %j, 2
;>%more = call i1 @again()
;>br i1 %more, label %first, label %done
;>done:
  ret i32 %next
}

define i32 @wrong_loop_inlined_with_another_result(i1 noundef %c) {
entry:
  %j = call i32 @helper_counts(i1 %c) ;<
;>br i1 %c, label %first, label %second
;>first:
;>%i = phi i32 [0, %entry], [%next, %second]
;>call void @use(i32 %i)
;>br label %second
;>second:
;>%j = phi i32 [1, %entry], [%i, %first]
;>%next = add i32 %j, 2
;>%more = call i1 @again()
;>br i1 %more, label %first, label %done
;>done:
  ret i32 %j
}

define void @helper_spins(i1 noundef %c) {
entry:
  br label %spin
spin:
  br i1 %c, label %spin, label %done
done:
  ret void
}

define void @wrong_endless_callee_made_to_progress(i1 noundef %c) mustprogress {
entry:
  call void @helper_spins(i1 %c) ;<
;>br label %spin
;>spin:
;>br i1 %c, label %spin, label %done
;>done:
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %loop, label %end
end:
  ret void
}

define void @helper_passes_on(ptr noundef %p) {
  tail call void @look(ptr %p)
  ret void
}

define void @doubtful_tail_call_kept() {
entry:
  %local = alloca i32
  store i32 0, ptr %local
  br label %loop
loop:
  call void @helper_passes_on(ptr %local) ;<
;>%same = getelementptr i8, ptr %local, i64 0
;>tail call void @look(ptr %same)
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @helper_reads_fresh_local() {
  %local = alloca i32
  %v = load i32, ptr %local
  %bit = and i32 %v, 0
  call void @use(i32 %bit)
  store i32 poison, ptr %local
  ret void
}

define void @wrong_local_keeps_its_contents() {
entry:
;>%local = alloca i32
  br label %loop
loop:
  call void @helper_reads_fresh_local() ;<
;>%v = load i32, ptr %local
;>%bit = and i32 %v, 0
;>call void @use(i32 %bit)
;>store i32 poison, ptr %local
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @helper_reads(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @helper_reads_by_tail_call(ptr %p) {
  %v = tail call i32 @helper_reads(ptr %p)
  ret i32 %v
}

define i32 @wrong_tail_call_of_a_defined_function_kept() {
  %local = alloca i32
  store i32 7, ptr %local
  %v = call i32 @helper_reads_by_tail_call(ptr %local) ;<
;>%v = tail call i32 @helper_reads(ptr %local)
  ret i32 %v
}

define i8 @wrong_tail_fill_of_part_of_a_local() {
  %local = alloca [2 x i8]
  %second = getelementptr i8, ptr %local, i64 1
  call void @llvm.memset.p0.i64(ptr %second, i8 1, i64 1, i1 false) ;<
;>tail call void @llvm.memset.p0.i64(ptr %second, i8 1, i64 1, i1 false)
  %v = load i8, ptr %second
  ret i8 %v
}

define void @doubtful_tail_fill_of_what_may_be_a_local(ptr %p, i1 noundef %c) {
  %local = alloca i8
  %either = select i1 %c, ptr %p, ptr %local
  call void @llvm.memset.p0.i64(ptr %either, i8 1, i64 1, i1 false) ;<
;>tail call void @llvm.memset.p0.i64(ptr %either, i8 1, i64 1, i1 false)
  ret void
}

define void @doubtful_tail_call_with_variadic_arguments(ptr noundef %list, ...) {
  call void @llvm.va_start.p0(ptr %list)
  call void @helper_passes_on(ptr %list) ;<
;>tail call void @look(ptr %list)
  ret void
}

define void @doubtful_tail_call_with_variadic_arguments_in_a_loop(ptr %list, ...) {
entry:
  call void @llvm.va_start.p0(ptr %list)
  br label %loop
loop:
  call void @look(ptr %list) ;<
;>tail call void @look(ptr %list)
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}
