; Changes of control flow and counters, which lockstep undoes before it matches blocks. Each right
; function has a wrong twin that the same rewrite must not hide. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

declare void @use(i64)
declare i1 @again()

define void @right_threaded(i32 noundef %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %first = icmp ult i32 %a, 7
  br i1 %first, label %second, label %join ;<
;>br i1 %first, label %second, label %latch
second:
  %odd = trunc i32 %b to i1
  call void @use(i64 1)
  br label %join
join:
  %both = phi i1 [false, %loop], [%odd, %second] ;<
;>%both = phi i1 [%odd, %second]
  br i1 %both, label %then, label %latch
then:
  call void @use(i64 2)
  br label %latch
latch:
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_threaded_the_other_way(i32 noundef %a, i32 noundef %b) {
entry:
  br label %loop
loop:
  %first = icmp ult i32 %a, 7
  br i1 %first, label %second, label %join ;<
;>br i1 %first, label %second, label %then
second:
  %odd = trunc i32 %b to i1
  call void @use(i64 1)
  br label %join
join:
  %both = phi i1 [false, %loop], [%odd, %second] ;<
;>%both = phi i1 [%odd, %second]
  br i1 %both, label %then, label %latch
then:
  call void @use(i64 2)
  br label %latch
latch:
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @right_idle_loop_dropped(i32 noundef %n) mustprogress {
entry:
  br label %idle ;<
idle: ;<
  %i = phi i32 [0, %entry], [%j, %idle] ;<
  %j = add i32 %i, 2 ;<
  %busy = icmp ne i32 %j, %n ;<
  br i1 %busy, label %idle, label %before ;<
before: ;<
  br label %loop
loop:
  %more = call i1 @again()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @doubtful_idle_loop_need_not_end(i32 noundef %n) {
entry:
  br label %idle ;<
idle: ;<
  %i = phi i32 [0, %entry], [%j, %idle] ;<
  %j = add i32 %i, 0 ;<
  %busy = icmp ne i32 %j, %n ;<
  br i1 %busy, label %idle, label %before ;<
before: ;<
  call void @use(i64 0)
  ret void
}

define void @right_counter_widened(i32 noundef %start, i32 noundef %n) {
entry:
;>%wide_start = sext i32 %start to i64
;>%wide_n = sext i32 %n to i64
  br label %loop
loop:
  %i = phi i32 [%start, %entry], [%j, %loop] ;<
  %wide = sext i32 %i to i64 ;<
;>%wide = phi i64 [%wide_start, %entry], [%j, %loop]
  call void @use(i64 %wide)
  %j = add nsw i32 %i, 1 ;<
  %more = icmp slt i32 %j, %n ;<
;>%j = add nsw i64 %wide, 1
;>%more = icmp slt i64 %j, %wide_n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @wrong_wrapping_counter_widened(i32 noundef %start, i32 noundef %n) {
entry:
;>%wide_start = sext i32 %start to i64
  br label %loop
loop:
  %i = phi i32 [%start, %entry], [%j, %loop] ;<
  %wide = sext i32 %i to i64 ;<
;>%wide = phi i64 [%wide_start, %entry], [%next, %loop]
  call void @use(i64 %wide)
  %j = add i32 %i, 1 ;<
;>%next = add i64 %wide, 1
;>%j = trunc i64 %next to i32
  %more = icmp ne i32 %j, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
declare void @print(i32, ptr)

define void @right_arguments_passed_on(i32 noundef %n, ...) {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  %twice = mul i32 %n, 2 ;<
;>%twice = shl i32 %n, 1
  call void @print(i32 %twice, ptr %list)
  call void @llvm.va_end.p0(ptr %list)
  ret void
}
