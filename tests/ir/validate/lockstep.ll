; Each function has a loop, so it is first proved segment by segment. A wrong one differs in a way
; that no single segment shows, or that a fact from the wrong place would hide.
; RUN: expect_named_verdicts %s

declare void @use(i32)
declare void @keep(ptr)
declare void @pause()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @right_two_entries(i1 noundef %c, i32 noundef %n) {
entry:
  br i1 %c, label %a, label %b
a:
  %x = phi i32 [0, %entry], [%w, %b]
  %y = mul i32 %x, 2 ;<
;>%y = shl i32 %x, 1
  call void @use(i32 %y)
  br label %b
b:
  %z = phi i32 [1, %entry], [%y, %a]
  %w = add i32 %z, 1
  %more = icmp ult i32 %w, %n
  br i1 %more, label %a, label %done
done:
  ret i32 %w
}

define void @right_alloca_in_loop(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %cell = alloca i32
  %twice = add i32 %i, %i ;<
;>%twice = shl i32 %i, 1
  store i32 %twice, ptr %cell
  call void @keep(ptr %cell)
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @wrong_exchanged_phis(i32 noundef %n, i32 noundef %p, i32 noundef %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %a = phi i32 [%p, %entry], [%b, %loop] ;<
;>%a = phi i32 [%p, %entry], [%a, %loop]
  %b = phi i32 [%q, %entry], [%a, %loop]
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %a
}

define void @right_hoisted_load(ptr noundef noalias %p, ptr noundef %q, i32 noundef %n) {
entry:
;>%x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %x = load i32, ptr %p ;<
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_load_hoisted_over_store(ptr noundef %p, ptr noundef %q, i32 noundef %n) {
entry:
;>%x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %x = load i32, ptr %p ;<
  %y = add i32 %x, 1
  store i32 %y, ptr %q
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_load_hoisted_over_call(ptr noundef %p, i32 noundef %n) {
entry:
;>%x = load i32, ptr %p
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %x = load i32, ptr %p ;<
  call void @use(i32 %x)
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @wrong_division_hoisted_over_exit(i32 noundef %d, i32 noundef %n) {
entry:
;>%q = udiv i32 100, %d
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %body]
  %more = icmp ult i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %q = udiv i32 100, %d ;<
  %j = add i32 %i, %q
  br label %loop
done:
  ret i32 %i
}

define i32 @right_earlier_test(i32 noundef %x, i32 noundef %n) {
entry:
  %small = icmp ult i32 %x, 8
  br i1 %small, label %loop, label %done
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %low = and i32 %x, 7 ;<
;>%low = add i32 %x, 0
  %j = add i32 %i, %low
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  %r = phi i32 [0, %entry], [%j, %loop]
  ret i32 %r
}

define i32 @wrong_side_of_earlier_test(i32 noundef %x, i32 noundef %n) {
entry:
  %small = icmp ult i32 %x, 8
  br i1 %small, label %done, label %before
before:
  br label %loop
loop:
  %i = phi i32 [0, %before], [%j, %loop]
  %low = and i32 %x, 7 ;<
;>%low = add i32 %x, 0
  %j = add i32 %i, %low
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  %r = phi i32 [0, %entry], [%j, %loop]
  ret i32 %r
}

define i32 @wrong_contents_of_local(i32 noundef %n) {
entry:
  %cells = alloca [2 x i32]
  store i64 0, ptr %cells, align 4 ;<
;>store i64 1, ptr %cells, align 4
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  %k = and i32 %i, 1
  %at = getelementptr i32, ptr %cells, i32 %k
  %r = load i32, ptr %at
  ret i32 %r
}

define void @wrong_with_markers_dropped(i32 noundef %n) {
entry:
  %local = alloca i32
  call void @llvm.lifetime.start.p0(ptr %local) ;<
  store i32 0, ptr %local
  br label %loop
loop:
  %i = load i32, ptr %local
  %j = add i32 %i, 1 ;<
;>%j = add i32 %i, 2
  call void @llvm.lifetime.end.p0(ptr %local) ;<
  call void @llvm.lifetime.start.p0(ptr %local) ;<
  store i32 %j, ptr %local
  call void @use(i32 %j)
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_volatile_store_after_lifetime() {
  %local = alloca i32
  call void @llvm.lifetime.start.p0(ptr %local)
;>call void @llvm.lifetime.end.p0(ptr %local)
  store volatile i32 1, ptr %local
  call void @llvm.lifetime.end.p0(ptr %local) ;<
  ret void
}

define i32 @wrong_lifetime_ended_early(i32 noundef %n) {
entry:
  %cell = alloca i32
  call void @llvm.lifetime.start.p0(ptr %cell)
  store i32 5, ptr %cell
;>call void @llvm.lifetime.end.p0(ptr %cell)
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  %r = load i32, ptr %cell
  ret i32 %r
}

define void @doubtful_progress(i32 noundef %n) {
entry:
  br label %loop
loop:
  %more = icmp ne i32 %n, 0
  br i1 %more, label %loop, label %done ;<
;>br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define i32 @right_threaded_jump(i32 noundef %n, i1 noundef %c, ptr noundef %p) {
entry:
  br i1 %c, label %head, label %side
head:
  %x = load i32, ptr %p
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %side, label %join
side:
  call void @pause()
  br label %join ;<
;>br label %head
join:
  %again = phi i1 [true, %side], [%c, %head] ;<
;>%again = phi i1 [%c, %head]
  br i1 %again, label %head, label %done
done:
  ret i32 %n
}

define i32 @right_load_kept_in_phi(ptr noundef %p, i1 noundef %c) {
entry:
  %first = load i32, ptr %p
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %p ;<
;>%x = phi i32 [%first, %entry], [%y, %b]
  call void @use(i32 %x)
  br label %b
b:
  %y = load i32, ptr %p
  %more = icmp ult i32 %y, 9
  br i1 %more, label %a, label %done
done:
  ret i32 %y
}

define i32 @wrong_stale_load_in_phi(ptr noundef %p, ptr noundef %q) {
entry:
  %first = load i32, ptr %p
  br label %loop
loop:
  %x = load i32, ptr %p ;<
;>%x = phi i32 [%first, %entry], [%y, %loop]
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  store i32 7, ptr %q
  %more = icmp ult i32 %y, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

define void @right_bound_of_counter(i1 noundef %c, ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
;>%count = sext i32 %n to i64
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [0, %entry], [%j, %latch] ;<
  %wide = sext i32 %i to i64 ;<
;>%wide = phi i64 [0, %entry], [%j, %latch]
  %at = getelementptr i32, ptr %p, i64 %wide
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr %at
  call void @use(i32 %x)
  br label %b
b:
  %y = load i32, ptr %p
  %again = icmp eq i32 %y, 0
  br i1 %again, label %a, label %latch
latch:
  %j = add nsw i32 %i, 1 ;<
  %more = icmp slt i32 %j, %n ;<
;>%j = add nuw nsw i64 %wide, 1
;>%more = icmp ne i64 %j, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @wrong_test_for_equality(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  call void @use(i32 %i)
  %j = add nsw i32 %i, 1
  %more = icmp slt i32 %j, %n ;<
;>%more = icmp ne i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}

define i64 @wrong_bound_of_counter(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [1, %entry], [%j, %loop]
  %wide = sext i32 %i to i64 ;<
;>%wide = zext i32 %i to i64
  %j = add nsw i32 %i, -1
  %more = icmp sgt i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret i64 %wide
}

; Undef

@unset = constant i8 undef
declare i1 @again()

define i8 @wrong_undef_in_local_read_twice() {
entry:
  %cells = alloca [2 x i8]
  %second = getelementptr i8, ptr %cells, i64 1
  store i8 1, ptr %second
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  %x = load i8, ptr %cells
  %y = mul i8 %x, 2 ;<
;>%y = add i8 %x, %x
  ret i8 %y
}

define i8 @wrong_undef_in_phi_read_twice(i1 noundef %c) {
entry:
  %a = alloca i8
  %either = select i1 %c, ptr %a, ptr @unset
  %x = load i8, ptr %either
  br label %loop
loop:
  %p = phi i8 [%x, %entry], [0, %loop]
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  %y = mul i8 %p, 2 ;<
;>%y = add i8 %p, %p
  ret i8 %y
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
