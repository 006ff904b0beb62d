; RUN: assay opt %s --verify --passes jump-threading,dce,cfg | FileCheck %s
; RUN: keeps jump-threading %s

declare void @event(i8)

; CHECK-LABEL: @decided_by_a_phi(
; CHECK: br i1 %c, label %yes, label %unknown
; CHECK: phi i8
define i8 @decided_by_a_phi(i1 %c, i8 %x) {
entry:
  br i1 %c, label %test, label %unknown
unknown:
  call void @event(i8 0)
  br label %test
test:
  %v = phi i8 [ 3, %entry ], [ %x, %unknown ]
  %small = icmp ult i8 %v, 5
  br i1 %small, label %yes, label %no
yes:
  ret i8 %v
no:
  ret i8 0
}

; CHECK-LABEL: @tested_twice(
; CHECK: br i1 %c
; CHECK-NOT: br i1
define void @tested_twice(i1 %c) {
entry:
  br i1 %c, label %first, label %test
first:
  call void @event(i8 1)
  br label %test
test:
  call void @event(i8 2)
  br i1 %c, label %second, label %done
second:
  call void @event(i8 3)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @loop_header(
; CHECK: entry:
; CHECK-NEXT: br label %header
define void @loop_header(i1 %again) {
entry:
  br label %header
header:
  %go = phi i1 [ true, %entry ], [ %again, %body ]
  br i1 %go, label %body, label %done
body:
  call void @event(i8 0)
  br label %header
done:
  ret void
}

declare void @one()
declare void @two()
declare i8 @twice() returns_twice

; CHECK-LABEL: @decided_by_a_range(
; CHECK: br i1 %c, label %yes, label %right
define i8 @decided_by_a_range(i1 %c, i4 %nibble, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %small = zext i4 %nibble to i8
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i8 [ %small, %left ], [ %x, %right ]
  %fits = icmp ult i8 %v, 16
  br i1 %fits, label %yes, label %no
yes:
  ret i8 10
no:
  ret i8 20
}

; CHECK-LABEL: @decided_through_a_select(
; CHECK: @one()
; CHECK-NEXT: br label %no
define i8 @decided_through_a_select(i1 %c, i1 %d, i1 %e) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ false, %left ], [ %d, %right ]
  %both = select i1 %v, i1 %e, i1 false
  br i1 %both, label %yes, label %no
yes:
  ret i8 10
no:
  ret i8 20
}

; CHECK-LABEL: @decided_switch(
; CHECK: @one()
; CHECK-NEXT: br label %yes
define i8 @decided_switch(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i8 [ 4, %left ], [ %x, %right ]
  switch i8 %v, label %no [ i8 4, label %yes i8 9, label %nine ]
yes:
  ret i8 10
no:
  ret i8 20
nine:
  ret i8 30
}

; CHECK-LABEL: @value_used_below(
; CHECK: yes:
; CHECK-NEXT: phi i8
define i8 @value_used_below(i1 %c, i1 %d, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ true, %left ], [ %d, %right ]
  %triple = mul i8 %x, 3
  br i1 %v, label %yes, label %no
yes:
  ret i8 %triple
no:
  ret i8 0
}

; CHECK-LABEL: @keep_undecided(
define i8 @keep_undecided(i1 %c, i1 %d, i1 %e) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ %d, %left ], [ %e, %right ]
  br i1 %v, label %yes, label %no
yes:
  ret i8 10
no:
  ret i8 20
}

; CHECK-LABEL: @keep_large_block(
define i8 @keep_large_block(i1 %c, i1 %d, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ true, %left ], [ %d, %right ]
  %t0 = add i8 %x, %x
  %t1 = add i8 %t0, %x
  %t2 = add i8 %t1, %x
  %t3 = add i8 %t2, %x
  %t4 = add i8 %t3, %x
  %t5 = add i8 %t4, %x
  %t6 = add i8 %t5, %x
  br i1 %v, label %yes, label %no
yes:
  ret i8 %t6
no:
  ret i8 0
}

; CHECK-LABEL: @keep_block_with_an_alloca(
define i8 @keep_block_with_an_alloca(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ true, %left ], [ %d, %right ]
  %slot = alloca i8
  br i1 %v, label %yes, label %no
yes:
  ret i8 10
no:
  ret i8 20
}

; CHECK-LABEL: @keep_call_that_returns_twice(
define i8 @keep_call_that_returns_twice(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @one()
  br label %join
right:
  call void @two()
  br label %join
join:
  %v = phi i1 [ true, %left ], [ %d, %right ]
  %r = call i8 @twice()
  br i1 %v, label %yes, label %no
yes:
  ret i8 10
no:
  ret i8 20
}

; CHECK-LABEL: @implied_by_earlier_tests(
; CHECK-NOT: icmp slt
; CHECK-NOT: icmp ne ptr
; CHECK: ret void
define void @implied_by_earlier_tests(i8 %x, ptr %p, ptr %q) {
entry:
  %small = icmp sgt i8 %x, 3
  br i1 %small, label %side, label %join
side:
  store i8 1, ptr %q
  br label %join
join:
  %again = icmp slt i8 %x, 4
  br i1 %again, label %more, label %exit
more:
  %null = icmp eq ptr %p, null
  br i1 %null, label %other_side, label %other_join
other_side:
  store i8 2, ptr %q
  br label %other_join
other_join:
  %set = icmp ne ptr %p, null
  br i1 %set, label %last, label %exit
last:
  store i8 3, ptr %p
  br label %exit
exit:
  ret void
}
