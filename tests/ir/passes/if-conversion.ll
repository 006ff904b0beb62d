; RUN: assay opt %s --verify --passes if-conversion | FileCheck %s
; RUN: keeps if-conversion %s

@global = global i8 0

; CHECK-LABEL: @nest(
; CHECK-NOT: br i1
; CHECK: select i1 %b, i8 %sum, i8 %x
; CHECK-NEXT: select i1 %a
define i8 @nest(i1 %a, i1 %b, i8 %x) {
entry:
  br i1 %a, label %inner, label %join
inner:
  br i1 %b, label %add, label %join
add:
  %sum = add nsw i8 %x, 1
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ %x, %inner ], [ %sum, %add ]
  ret i8 %v
}

; CHECK-LABEL: @division(
; CHECK: br i1 %c
define i8 @division(i1 %c, i8 %x) {
entry:
  br i1 %c, label %divide, label %join
divide:
  %q = udiv i8 1, %x
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ %q, %divide ]
  ret i8 %v
}

; CHECK-LABEL: @safe_load(
; CHECK-NOT: noundef
; CHECK: select
define i8 @safe_load(i1 %c) {
entry:
  br i1 %c, label %read, label %join
read:
  %x = load i8, ptr @global, !noundef !{}
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ %x, %read ]
  ret i8 %v
}

; CHECK-LABEL: @unsafe_load(
; CHECK: br i1 %c
define i8 @unsafe_load(i1 %c, ptr %p) {
entry:
  br i1 %c, label %read, label %join
read:
  %x = load i8, ptr %p
  br label %join
join:
  %v = phi i8 [ 0, %entry ], [ %x, %read ]
  ret i8 %v
}

; CHECK-LABEL: @twin_stores(
; CHECK: [[V:%.*]] = select i1 %c, i16 1, i16 2
; CHECK-NEXT: store i16 [[V]], ptr %p, align 1
define void @twin_stores(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i16 1, ptr %p, align 2
  br label %join
right:
  store i16 2, ptr %p, align 1
  br label %join
join:
  ret void
}

; CHECK-LABEL: @stores_of_two_types(
; CHECK: br i1 %c
define void @stores_of_two_types(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store i16 1, ptr %p
  br label %join
right:
  store i8 2, ptr %p
  br label %join
join:
  ret void
}

declare void @inside()

; CHECK-LABEL: @range_test(
; CHECK: select i1 %above, i1 %below, i1 false
; CHECK-NEXT: br i1
; CHECK-NOT: br i1
; CHECK: ret void
define void @range_test(i8 %x) {
entry:
  %above = icmp sgt i8 %x, 47
  br i1 %above, label %second, label %done
second:
  %below = icmp slt i8 %x, 58
  br i1 %below, label %yes, label %done
yes:
  call void @inside()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @range_test_tells_which_end(
; CHECK: br i1 %above
; CHECK: br i1 %below
define i8 @range_test_tells_which_end(i8 %x) {
entry:
  %above = icmp sgt i8 %x, 47
  br i1 %above, label %second, label %done
second:
  %below = icmp slt i8 %x, 58
  br i1 %below, label %yes, label %done
yes:
  call void @inside()
  br label %done
done:
  %r = phi i8 [ -1, %entry ], [ 1, %second ], [ 0, %yes ]
  ret i8 %r
}

@flag = global i8 0
declare void @effect()

; CHECK-LABEL: @diamond(
; CHECK: add nsw
; CHECK: select i1 %c, i8 %a, i8 %b
define i8 @diamond(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add nsw i8 %x, 1
  br label %join
right:
  %b = sub i8 0, %x
  br label %join
join:
  %v = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %v
}

; CHECK-LABEL: @speculated_load_loses_noundef(
; CHECK-NOT: !noundef
; CHECK: select
define i8 @speculated_load_loses_noundef(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = load i8, ptr @flag, !noundef !{}
  br label %join
join:
  %v = phi i8 [ %a, %then ], [ %x, %entry ]
  ret i8 %v
}

; CHECK-LABEL: @keep_costly_arm(
define i8 @keep_costly_arm(i1 %c, i8 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %t0 = mul i8 %x, %x
  %t1 = mul i8 %t0, %x
  %t2 = mul i8 %t1, %x
  %t3 = mul i8 %t2, %x
  br label %join
join:
  %v = phi i8 [ %t3, %then ], [ %x, %entry ]
  ret i8 %v
}

; CHECK-LABEL: @keep_slow_float(
define float @keep_slow_float(i1 %c, float %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %a = fdiv float 1.0, %x
  br label %join
join:
  %v = phi float [ %a, %then ], [ %x, %entry ]
  ret float %v
}

; CHECK-LABEL: @keep_aggregate(
define { i8, i8 } @keep_aggregate(i1 %c, { i8, i8 } %a, { i8, i8 } %x) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %v = phi { i8, i8 } [ %a, %then ], [ %x, %entry ]
  ret { i8, i8 } %v
}

; CHECK-LABEL: @keep_call(
define void @keep_call(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  call void @effect()
  br label %join
join:
  ret void
}

; CHECK-LABEL: @keep_lone_store(
define void @keep_lone_store(i1 %c, ptr dereferenceable(1) %p) {
entry:
  br i1 %c, label %then, label %join
then:
  store i8 1, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @keep_stores_to_two_places(
define void @keep_stores_to_two_places(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %left, label %right
left:
  store i8 1, ptr %p
  br label %join
right:
  store i8 2, ptr %q
  br label %join
join:
  ret void
}

; CHECK-LABEL: @keep_volatile_stores(
define void @keep_volatile_stores(i1 %c, ptr %p) {
entry:
  br i1 %c, label %left, label %right
left:
  store volatile i8 1, ptr %p
  br label %join
right:
  store volatile i8 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @keep_tests_of_two_values(
define void @keep_tests_of_two_values(i8 %x, i8 %y) {
entry:
  %low = icmp ugt i8 %x, 3
  br i1 %low, label %second, label %done
second:
  %high = icmp ult i8 %y, 9
  br i1 %high, label %work, label %done
work:
  call void @effect()
  br label %done
done:
  ret void
}
