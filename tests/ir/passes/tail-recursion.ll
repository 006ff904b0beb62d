; RUN: assay opt %s --verify --passes tail-recursion | FileCheck %s

; CHECK-LABEL: define i8 @factorial(
; CHECK-NOT: call
; CHECK: phi i8 [ 1,
define i8 @factorial(i8 %n) {
entry:
  %stop = icmp eq i8 %n, 0
  br i1 %stop, label %done, label %more
more:
  %less = sub i8 %n, 1
  %rest = call i8 @factorial(i8 %less)
  %product = mul nsw i8 %rest, %n
  br label %done
done:
  %v = phi i8 [ 1, %entry ], [ %product, %more ]
  ret i8 %v
}

; CHECK-LABEL: define i8 @alternating(
; CHECK: call i8 @alternating
define i8 @alternating(i8 %n) {
entry:
  %stop = icmp eq i8 %n, 0
  br i1 %stop, label %done, label %more
more:
  %less = sub i8 %n, 1
  %rest = call i8 @alternating(i8 %less)
  %difference = sub i8 %n, %rest
  ret i8 %difference
done:
  ret i8 0
}

; CHECK-LABEL: define i8 @frame_in_use(
; CHECK: call i8 @frame_in_use
define i8 @frame_in_use(ptr %p, i1 %stop) {
entry:
  %x = alloca i8
  store i8 1, ptr %x
  %old = load i8, ptr %p
  br i1 %stop, label %done, label %more
more:
  store i8 2, ptr %x
  %v = call i8 @frame_in_use(ptr %x, i1 true)
  ret i8 %v
done:
  ret i8 %old
}
