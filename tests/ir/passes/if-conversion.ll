; RUN: assay opt %s --verify --passes if-conversion | FileCheck %s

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
