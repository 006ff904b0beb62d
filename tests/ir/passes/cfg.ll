; RUN: assay opt %s --verify --passes cfg | FileCheck %s
; RUN: keeps cfg %s

declare void @event(i8)

; CHECK-LABEL: @constant_switch(
; CHECK-NOT: switch
; CHECK: ret i8 20
define i8 @constant_switch() {
entry:
  switch i8 2, label %join [ i8 1, label %one  i8 2, label %two ]
one:
  br label %join
two:
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ 10, %one ], [ 20, %two ]
  ret i8 %v
}

; Only one of the two can go: the phi must tell the edges apart.
; CHECK-LABEL: @empty_arms(
; CHECK: br i1 %c
; CHECK-COUNT-1: br label %join
; CHECK-NOT: br label
; CHECK: phi
define i8 @empty_arms(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %v = phi i8 [ 1, %left ], [ 2, %right ]
  ret i8 %v
}

; CHECK-LABEL: @consecutive_cases(
; CHECK: icmp ule i8 {{.*}}, 2
define i8 @consecutive_cases(i8 %x) {
entry:
  switch i8 %x, label %no [ i8 5, label %yes  i8 7, label %yes  i8 6, label %yes ]
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @cases_with_a_gap(
; CHECK: switch
define i8 @cases_with_a_gap(i8 %x) {
entry:
  switch i8 %x, label %no [ i8 5, label %yes  i8 7, label %yes ]
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @dead_end(
; CHECK-NOT: unreachable
define void @dead_end(i1 %c) {
entry:
  br i1 %c, label %never, label %done
never:
  unreachable
done:
  ret void
}

; CHECK-LABEL: @call_that_may_exit(
; CHECK: call void @event
define void @call_that_may_exit(i1 %c) {
entry:
  br i1 %c, label %leave, label %done
leave:
  call void @event(i8 0)
  unreachable
done:
  ret void
}

; CHECK-LABEL: @endless(
; CHECK: spin:
; CHECK-NEXT: br label %spin
define void @endless() {
entry:
  br label %spin
spin:
  br label %again
again:
  br label %spin
}

declare void @first()
declare void @second()

; CHECK-LABEL: @chain_of_blocks(
; CHECK-NOT: br label
; CHECK: ret void
define void @chain_of_blocks() {
entry:
  call void @first()
  br label %middle
middle:
  br label %last
last:
  call void @second()
  ret void
}

; CHECK-LABEL: @constant_branch(
; CHECK-NOT: @first
; CHECK: @second
define void @constant_branch() {
entry:
  br i1 false, label %left, label %right
left:
  call void @first()
  ret void
right:
  call void @second()
  ret void
}

; CHECK-LABEL: @one_target_twice(
; CHECK-NOT: icmp
; CHECK: ret void
define void @one_target_twice(i8 %x) {
entry:
  %c = icmp eq i8 %x, 0
  br i1 %c, label %done, label %done
done:
  ret void
}

; CHECK-LABEL: @negated_condition(
; CHECK: br i1 %c, label %right, label %left
define void @negated_condition(i1 %c) {
entry:
  %not = xor i1 %c, true
  br i1 %not, label %left, label %right
left:
  call void @first()
  ret void
right:
  call void @second()
  ret void
}

; CHECK-LABEL: @branch_on_poison(
; CHECK-NOT: call
; CHECK: unreachable
define void @branch_on_poison() {
entry:
  br i1 poison, label %left, label %right
left:
  call void @first()
  ret void
right:
  call void @second()
  ret void
}

; CHECK-LABEL: @one_case_left(
; CHECK: icmp eq i8 %x, 3
; CHECK-NEXT: label %left, label %right
define void @one_case_left(i8 %x) {
entry:
  switch i8 %x, label %right [ i8 1, label %right i8 2, label %never i8 3, label %left ]
never:
  unreachable
left:
  call void @first()
  ret void
right:
  call void @second()
  ret void
}

; CHECK-LABEL: @store_before_unreachable(
; CHECK-NEXT: unreachable
define void @store_before_unreachable(ptr %p) {
  store i8 0, ptr %p
  unreachable
}

; CHECK-LABEL: @phis_passed_on(
; CHECK-NOT: inner:
; CHECK: outer:
define i8 @phis_passed_on(i1 %c, i1 %d) {
entry:
  br i1 %c, label %test, label %other
test:
  br i1 %d, label %left, label %right
left:
  call void @first()
  br label %inner
right:
  call void @second()
  br label %inner
inner:
  %v = phi i8 [ 1, %left ], [ 2, %right ]
  br label %outer
other:
  call void @first()
  br label %outer
outer:
  %w = phi i8 [ %v, %inner ], [ 3, %other ]
  ret i8 %w
}

; CHECK-LABEL: @spare_latch(
; CHECK: br i1 %c, label %loop, label %done
define void @spare_latch(i1 %c) {
entry:
  br label %loop
loop:
  call void @first()
  br i1 %c, label %latch, label %done
latch:
  br label %loop
done:
  ret void
}

; CHECK-LABEL: @keep_volatile_before_unreachable(
define void @keep_volatile_before_unreachable(ptr %p) {
  store volatile i8 0, ptr %p
  unreachable
}

; CHECK-LABEL: @keep_preheader(
define void @keep_preheader(i1 %c, i1 %d) {
entry:
  br i1 %c, label %preheader, label %done
preheader:
  br label %loop
loop:
  call void @first()
  br i1 %d, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @keep_block_that_tells_edges_apart(
define i8 @keep_block_that_tells_edges_apart(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %v = phi i8 [ 1, %entry ], [ 2, %then ]
  ret i8 %v
}

; CHECK-LABEL: @keep_cases_with_two_targets(
define void @keep_cases_with_two_targets(i8 %x) {
entry:
  switch i8 %x, label %done [ i8 1, label %left i8 2, label %right ]
done:
  ret void
left:
  call void @first()
  ret void
right:
  call void @second()
  ret void
}
