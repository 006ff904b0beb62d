; RUN: assay opt %s --verify --passes specialize | FileCheck %s
; RUN: assay diff %s

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @next(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

define internal i32 @once(ptr %step, i32 %x) {
  %y = call i32 %step(i32 %x)
  ret i32 %y
}

define internal i32 @repeat(ptr %step, i32 %x, i2 %n) {
  %done = icmp eq i2 %n, 0
  br i1 %done, label %stop, label %more
more:
  %y = call i32 @once(ptr %step, i32 %x)
  %m = sub i2 %n, 1
  %z = call i32 @repeat(ptr %step, i32 %y, i2 %m)
  ret i32 %z
stop:
  ret i32 %x
}

define internal i32 @loop(i32 %x, ptr %step) {
entry:
  br label %again
again:
  %i = phi i2 [ 0, %entry ], [ %j, %again ]
  %y = phi i32 [ %x, %entry ], [ %z, %again ]
  %z = call i32 %step(i32 %y)
  %j = add i2 %i, 1
  %done = icmp eq i2 %j, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 %z
}

; CHECK-LABEL: define i32 @caller(
; CHECK-NEXT: call i32 @loop.twice(
; CHECK-NEXT: call i32 @loop.next(
; CHECK-NEXT: call i32 @loop.twice(
; CHECK-NEXT: call i32 @repeat.next(
; CHECK-NEXT: call i32 @once(ptr @twice
; CHECK-NEXT: call i32 @loop(i32 %e, ptr @replaceable)
define i32 @caller(i32 %x, i2 %n) {
  %a = call i32 @loop(i32 %x, ptr @twice)
  %b = call i32 @loop(i32 %a, ptr @next)
  %c = call i32 @loop(i32 %b, ptr @twice)
  %d = call i32 @repeat(ptr @next, i32 %c, i2 %n)
  %e = call i32 @once(ptr @twice, i32 %d)
  %f = call i32 @loop(i32 %e, ptr @replaceable)
  ret i32 %f
}

; CHECK-LABEL: define internal i32 @loop.twice(
; CHECK: call i32 @twice(
; CHECK-LABEL: define internal i32 @loop.next(
; CHECK: call i32 @next(
; CHECK-LABEL: define internal i32 @repeat.next(
; CHECK: call i32 @once(ptr @next
; CHECK: call i32 @repeat.next(ptr @next
