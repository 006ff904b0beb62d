; RUN: assay opt %s --verify --passes load-phis | FileCheck %s
; RUN: keeps load-phis %s

declare void @may_exit() memory(none)

; CHECK-LABEL: @carried(
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load
; CHECK: done:
define void @carried(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %w = mul i32 %v, 3
  %next = add i64 %i, 1
  %q = getelementptr i32, ptr %a, i64 %next
  store i32 %w, ptr %q
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @stored_further_ahead(
; CHECK: loop:
; CHECK: load
define void @stored_further_ahead(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %v = load i32, ptr %p
  %next = add i64 %i, 1
  %q = getelementptr i32, ptr %p, i64 2
  store i32 %v, ptr %q
  %more = icmp ult i64 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @one_arm_knows(
; CHECK: right:
; CHECK-NEXT: load
; CHECK: phi i8 [ 1, %left ]
define i8 @one_arm_knows(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  br label %join
join:
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @load_might_not_run(
; CHECK: call void @may_exit
; CHECK-NEXT: load
define i8 @load_might_not_run(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  br label %join
join:
  call void @may_exit()
  %v = load i8, ptr %p
  ret i8 %v
}

; The first phi also answers the plain load, so neither of its inputs may keep a range.
; CHECK-LABEL: @range_behind_phi(
; CHECK-NOT: !range
; CHECK: last:
; CHECK-NEXT: phi i8
define i8 @range_behind_phi(ptr %p, ptr noalias %out, i8 %way) {
entry:
  %plain = load i8, ptr %p
  switch i8 %way, label %last [ i8 0, label %known
                                i8 1, label %unknown ]
known:
  store i8 %way, ptr %p
  %first = load i8, ptr %p, !range !{i8 1, i8 16}
  br label %merge
unknown:
  call void @writes()
  br label %merge
merge:
  %second = load i8, ptr %p, !range !{i8 1, i8 16}
  store i8 %second, ptr %out
  br label %last
last:
  %third = load i8, ptr %p
  ret i8 %third
}

declare void @writes()

; CHECK-LABEL: @both_arms_store(
; CHECK: phi i8 [ 1, %left ], [ 2, %right ]
; CHECK-NOT: load
define i8 @both_arms_store(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  store i8 2, ptr %p
  br label %join
join:
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @address_is_a_phi(
; CHECK: phi i8 [ 1, %left ], [ 2, %right ]
; CHECK-NOT: load
define i8 @address_is_a_phi(i1 %c, ptr %a, ptr %b) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %a
  br label %join
right:
  store i8 2, ptr %b
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_when_neither_arm_knows(
define i8 @keep_when_neither_arm_knows(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %q
  br label %join
right:
  store i8 2, ptr %q
  br label %join
join:
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_write_after_the_merge(
define i8 @keep_write_after_the_merge(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  store i8 2, ptr %p
  br label %join
join:
  store i8 3, ptr %q
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_volatile(
define i8 @keep_volatile(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  store i8 2, ptr %p
  br label %join
join:
  %v = load volatile i8, ptr %p
  ret i8 %v
}

; A load in the entry would also run on the way to the store.
; CHECK-LABEL: @keep_load_off_a_critical_edge(
define i8 @keep_load_off_a_critical_edge(i1 %c, ptr %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i8 1, ptr %p
  br label %join
join:
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @keep_load_off_the_back_edge(
define void @keep_load_off_the_back_edge(ptr %p, ptr %q) {
entry:
  store i8 1, ptr %p
  br label %loop
loop:
  %v = load i8, ptr %p
  %stop = icmp eq i8 %v, 0
  br i1 %stop, label %exit, label %latch
latch:
  store i8 0, ptr %q
  br label %loop
exit:
  ret void
}
