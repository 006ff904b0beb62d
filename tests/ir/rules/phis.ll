; RUN: assay opt --passes simplify %s | FileCheck %s
; RUN: assay diff %s
; What the phi rules take on trust from the matcher, and the phi rewrites written in C.

declare void @effect()

; CHECK-LABEL: @many_edges(
; CHECK: ret i8 %x
define i8 @many_edges(i8 %x, i8 %k) {
entry:
  switch i8 %k, label %join [ i8 1, label %a
                              i8 2, label %b
                              i8 3, label %join ]
a:
  br label %join
b:
  br label %join
join:
  %p = phi i8 [ %x, %entry ], [ poison, %a ], [ %x, %b ], [ %x, %entry ]
  ret i8 %p
}

; The one value does not exist on the other edge.
; CHECK-LABEL: @poison_beside_local(
; CHECK: ret i8 %p
define i8 @poison_beside_local(i8 %x, i8 %y, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  %local = add i8 %x, %y
  br label %join
join:
  %p = phi i8 [ %local, %side ], [ poison, %entry ]
  ret i8 %p
}

; A sibling dominates the block's end, but holds the next iteration's value.
; CHECK-LABEL: @lags_behind_sibling(
; CHECK: ret i8 %last
define i8 @lags_behind_sibling(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %last = phi i8 [ poison, %entry ], [ %i, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %last
}

; CHECK-LABEL: @undef_is_not_poison(
; CHECK: phi i8
define i8 @undef_is_not_poison(i8 %x, i1 %c) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @effect()
  br label %join
join:
  %p = phi i8 [ %x, %side ], [ undef, %entry ]
  ret i8 %p
}

; CHECK-LABEL: @dead_edge(
; CHECK: ret i8 %x
define i8 @dead_edge(i8 %x, i8 %y) {
entry:
  switch i8 7, label %join [ i8 7, label %live ]
live:
  call void @effect()
  br label %join
join:
  %p = phi i8 [ %y, %entry ], [ %x, %live ]
  ret i8 %p
}

; CHECK-LABEL: @dead_loop(
; CHECK: ret i8 %x
define i8 @dead_loop(i8 %x, i8 %y, i1 %c) {
entry:
  br i1 true, label %join, label %loop
loop:
  call void @effect()
  br i1 %c, label %loop, label %join
join:
  %p = phi i8 [ %x, %entry ], [ %y, %loop ]
  ret i8 %p
}

; Each half of the cycle is an entry to the other, whichever comes first in the sweep.
; CHECK-LABEL: @entered_from_later_block(
; CHECK: phi i8 [ %x, %left ], [ %y, %right ]
; CHECK-LABEL: @entered_from_earlier_block(
; CHECK: phi i8 [ %x, %left ], [ %y, %right ]
define i8 @entered_from_later_block(i8 %x, i8 %y, i1 %c, i1 %d) {
entry:
  br i1 true, label %left, label %right
left:
  br i1 %c, label %join, label %right
right:
  br i1 %d, label %join, label %left
join:
  %p = phi i8 [ %x, %left ], [ %y, %right ]
  ret i8 %p
}

define i8 @entered_from_earlier_block(i8 %x, i8 %y, i1 %c, i1 %d) {
entry:
  br i1 false, label %left, label %right
left:
  br i1 %c, label %join, label %right
right:
  br i1 %d, label %join, label %left
join:
  %p = phi i8 [ %x, %left ], [ %y, %right ]
  ret i8 %p
}

; CHECK-LABEL: @cycle(
; CHECK: ret i8 %x
define i8 @cycle(i8 %x, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %l = phi i8 [ %x, %entry ], [ %r, %right ]
  br i1 %c, label %done, label %right
right:
  %r = phi i8 [ %x, %entry ], [ %l, %left ]
  br i1 %c, label %left, label %other
done:
  ret i8 %l
other:
  ret i8 0
}

; One base at one offset, reached by different steps.
; CHECK-LABEL: @same_place(
; CHECK-NOT: phi
; CHECK: getelementptr i8, ptr %base, i64 8
; CHECK-NEXT: ret ptr
define ptr @same_place(ptr %base, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  %direct = getelementptr i32, ptr %base, i64 2
  br label %join
b:
  %half = getelementptr i32, ptr %base, i64 1
  %twice = getelementptr i16, ptr %half, i64 2
  br label %join
join:
  %p = phi ptr [ %direct, %a ], [ %twice, %b ]
  ret ptr %p
}

; CHECK-LABEL: @sinks_shared_flags(
; CHECK: [[P:%.*]] = phi i8
; CHECK-NEXT: add nsw i8 [[P]], 3
define i8 @sinks_shared_flags(i8 %x, i8 %y, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @effect()
  %first = add nuw nsw i8 %x, 3
  br label %join
b:
  %second = add nsw i8 %y, 3
  br label %join
join:
  %p = phi i8 [ %first, %a ], [ %second, %b ]
  ret i8 %p
}
