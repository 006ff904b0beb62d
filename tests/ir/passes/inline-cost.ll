; What a phi is known to be decides these costs. Each callee's last instruction is free exactly
; when its phi folds, and the threshold lies between the two outcomes.
; RUN: assay opt %s --verify --passes inline --inline-threshold=-35 --remarks 2>&1 >/dev/null | FileCheck %s

define i8 @looping(i1 %again, i8 %start) {
entry:
  br label %loop
loop:
  %x = phi i8 [ %start, %entry ], [ %x, %loop ]
  br i1 %again, label %loop, label %done
done:
  %v = add i8 %x, 1
  ret i8 %v
}

; CHECK: itself_and_a_constant:{{.*}} inlined @looping: cost -40,
define i8 @itself_and_a_constant() {
  %v = call i8 @looping(i1 false, i8 0)
  ret i8 %v
}

; CHECK: itself_and_an_unknown:{{.*}} kept the call to @looping: cost -35,
define i8 @itself_and_an_unknown(i8 %x) {
  %v = call i8 @looping(i1 false, i8 %x)
  ret i8 %v
}

define i8 @merging(i1 %c, i8 %direct, i8 %indirect) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %x = phi i8 [ %direct, %entry ], [ %indirect, %side ]
  %y = add i8 %x, 1
  %v = mul i8 %y, 3
  ret i8 %v
}

; CHECK: equal_constants:{{.*}} inlined @merging: cost -40,
define i8 @equal_constants(i1 %c) {
  %v = call i8 @merging(i1 %c, i8 4, i8 4)
  ret i8 %v
}

; CHECK: unequal_constants:{{.*}} kept the call to @merging: cost -30,
define i8 @unequal_constants(i1 %c) {
  %v = call i8 @merging(i1 %c, i8 4, i8 5)
  ret i8 %v
}

; CHECK: pred_branches_elsewhere:{{.*}} inlined @merging: cost -45,
define i8 @pred_branches_elsewhere(i8 %x) {
  %v = call i8 @merging(i1 true, i8 %x, i8 5)
  ret i8 %v
}

; CHECK: pred_is_dead:{{.*}} inlined @merging: cost -45,
define i8 @pred_is_dead(i8 %x) {
  %v = call i8 @merging(i1 false, i8 4, i8 %x)
  ret i8 %v
}

; CHECK: branch_leaves_the_unknown:{{.*}} kept the call to @merging: cost -35,
define i8 @branch_leaves_the_unknown(i8 %x) {
  %v = call i8 @merging(i1 true, i8 4, i8 %x)
  ret i8 %v
}

define i8 @switching(i8 %key, i1 %c) {
entry:
  switch i8 %key, label %otherwise [ i8 1, label %join  i8 2, label %split ]
split:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
otherwise:
  br label %join
join:
  %x = phi i8 [ 10, %entry ], [ 20, %left ], [ 30, %right ], [ 40, %otherwise ]
  %v = add i8 %x, 1
  ret i8 %v
}

; CHECK: case_with_the_rest_dead:{{.*}} inlined @switching: cost -40,
define i8 @case_with_the_rest_dead(i1 %c) {
  %v = call i8 @switching(i8 1, i1 %c)
  ret i8 %v
}

; CHECK: default_case:{{.*}} inlined @switching: cost -40,
define i8 @default_case(i1 %c) {
  %v = call i8 @switching(i8 9, i1 %c)
  ret i8 %v
}

; CHECK: case_that_splits:{{.*}} kept the call to @switching: cost -30,
define i8 @case_that_splits(i1 %c) {
  %v = call i8 @switching(i8 2, i1 %c)
  ret i8 %v
}

define i8 @looping_pointer(i1 %again, ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %p, %loop ]
  br i1 %again, label %loop, label %done
done:
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK: itself_and_an_alloca:{{.*}} inlined @looping_pointer: cost -40,
define i8 @itself_and_an_alloca() {
  %a = alloca i8
  %v = call i8 @looping_pointer(i1 false, ptr %a)
  ret i8 %v
}

; CHECK: itself_and_an_unknown_pointer:{{.*}} kept the call to @looping_pointer: cost -35,
define i8 @itself_and_an_unknown_pointer(ptr %p) {
  %v = call i8 @looping_pointer(i1 false, ptr %p)
  ret i8 %v
}

define i8 @merging_pointers(i1 %c, ptr %direct, ptr %indirect) {
entry:
  %two = getelementptr i8, ptr %direct, i64 2
  br i1 %c, label %side, label %join
side:
  %one = getelementptr i8, ptr %indirect, i64 1
  %one_more = getelementptr i8, ptr %one, i64 1
  br label %join
join:
  %p = phi ptr [ %two, %entry ], [ %one_more, %side ]
  %first = load i8, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK: one_offset:{{.*}} inlined @merging_pointers: cost -40,
define i8 @one_offset(i1 %c) {
  %a = alloca [4 x i8]
  %v = call i8 @merging_pointers(i1 %c, ptr %a, ptr %a)
  ret i8 %v
}

; CHECK: two_offsets:{{.*}} kept the call to @merging_pointers: cost -30,
define i8 @two_offsets(i1 %c) {
  %a = alloca [4 x i8]
  %next = getelementptr i8, ptr %a, i64 1
  %v = call i8 @merging_pointers(i1 %c, ptr %a, ptr %next)
  ret i8 %v
}

; CHECK: two_allocas:{{.*}} kept the call to @merging_pointers: cost -30,
define i8 @two_allocas(i1 %c) {
  %a = alloca [4 x i8]
  %b = alloca [4 x i8]
  %v = call i8 @merging_pointers(i1 %c, ptr %a, ptr %b)
  ret i8 %v
}

; CHECK: branch_leaves_the_alloca:{{.*}} inlined @merging_pointers: cost -45,
define i8 @branch_leaves_the_alloca(ptr %p) {
  %a = alloca [4 x i8]
  %v = call i8 @merging_pointers(i1 true, ptr %p, ptr %a)
  ret i8 %v
}

; CHECK: other_branch_leaves_the_alloca:{{.*}} inlined @merging_pointers: cost -45,
define i8 @other_branch_leaves_the_alloca(ptr %p) {
  %a = alloca [4 x i8]
  %v = call i8 @merging_pointers(i1 false, ptr %a, ptr %p)
  ret i8 %v
}

define i1 @testing_for_null(i1 %c, ptr %direct, ptr %indirect) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi ptr [ %direct, %entry ], [ %indirect, %side ]
  %v = icmp eq ptr %p, null
  ret i1 %v
}

; CHECK: never_null:{{.*}} inlined @testing_for_null: cost -40,
define i1 @never_null(i1 %c) {
  %a = alloca i8
  %v = call i1 @testing_for_null(i1 %c, ptr %a, ptr %a)
  ret i1 %v
}

; CHECK: null_then_an_alloca:{{.*}} kept the call to @testing_for_null: cost -35,
define i1 @null_then_an_alloca(i1 %c) {
  %a = alloca i8
  %v = call i1 @testing_for_null(i1 %c, ptr null, ptr %a)
  ret i1 %v
}

; CHECK: an_alloca_then_null:{{.*}} kept the call to @testing_for_null: cost -35,
define i1 @an_alloca_then_null(i1 %c) {
  %a = alloca i8
  %v = call i1 @testing_for_null(i1 %c, ptr %a, ptr null)
  ret i1 %v
}
