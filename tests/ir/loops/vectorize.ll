; RUN: assay opt %s --passes vectorize --vector-width 4 --verify --remarks -o out.ll 2>remarks
; RUN: FileCheck %s <out.ll && FileCheck %s --check-prefix=WHY <remarks
; RUN: assay diff out.ll
; What may be vectorized, beside what may not. tests/scripts/loops/shapes.sh checks the results.

@a = global [256 x i32] zeroinitializer
@b = global [256 x i32] zeroinitializer

declare void @event()

; a[i] = a[i + 1] + 1
; CHECK-LABEL: @reads_ahead(
; WHY: reads_ahead:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: store <4 x i32>
define void @reads_ahead(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %source = add i64 %i, 1
  %target = add i64 %i, 0
  %from = getelementptr i32, ptr @a, i64 %source
  %to = getelementptr i32, ptr @a, i64 %target
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; a[i + 1] = a[i] + 1
; CHECK-LABEL: @reads_behind(
; WHY: reads_behind:{{[0-9]+}}: vectorize: loop not vectorized: an iteration depends on the one before it through memory{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @reads_behind(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %source = add i64 %i, 0
  %target = add i64 %i, 1
  %from = getelementptr i32, ptr @a, i64 %source
  %to = getelementptr i32, ptr @a, i64 %target
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; a[i + 3] = a[i] + 1 allows only two lanes.
; CHECK-LABEL: @reads_three_behind(
; WHY: reads_three_behind:{{[0-9]+}}: vectorize: loop vectorized with 2 lanes{{$}}
; CHECK: store <2 x i32>
define void @reads_three_behind(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %source = add i64 %i, 0
  %target = add i64 %i, 3
  %from = getelementptr i32, ptr @a, i64 %source
  %to = getelementptr i32, ptr @a, i64 %target
  %x = load i32, ptr %from
  %y = add i32 %x, 1
  store i32 %y, ptr %to
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; %p may point into @a.
; CHECK-LABEL: @unknown_source(
; WHY: unknown_source:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes, behind a run-time test for overlap{{$}}
; CHECK: ptrtoint
define void @unknown_source(ptr %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Now it may not.
; CHECK-LABEL: @noalias_source(
; WHY: noalias_source:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-NOT: ptrtoint
; CHECK: load <4 x i32>
define void @noalias_source(ptr noalias %p, i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %from = getelementptr i32, ptr %p, i64 %i
  %x = load i32, ptr %from
  store i32 %x, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; a[i] = b[a[i] & 255] + 1
; CHECK-LABEL: @gather(
; WHY: gather:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: insertelement <4 x i32>
define void @gather(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %k = load i32, ptr %at
  %byte = and i32 %k, 255
  %bin = getelementptr i32, ptr @b, i32 %byte
  %x = load i32, ptr %bin
  %y = add i32 %x, 1
  store i32 %y, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; b[a[i] & 255]++ may meet itself.
; CHECK-LABEL: @histogram(
; WHY: histogram:{{[0-9]+}}: vectorize: loop not vectorized: accesses may overlap, and their ranges are unknown{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @histogram(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %k = load i32, ptr %at
  %byte = and i32 %k, 255
  %bin = getelementptr i32, ptr @b, i32 %byte
  %x = load i32, ptr %bin
  %y = add i32 %x, 1
  store i32 %y, ptr %bin
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; sum -= a[i]; partial sums lose the nsw.
; CHECK-LABEL: @difference(
; WHY: difference:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: sub <4 x i32>
; CHECK: llvm.vector.reduce.add
define i32 @difference(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %next = sub nsw i32 %sum, %x
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; sum = a[i] - sum
; CHECK-LABEL: @alternating(
; WHY: alternating:{{[0-9]+}}: vectorize: loop not vectorized: a value carried between iterations is no induction or reduction{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define i32 @alternating(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %next = sub i32 %x, %sum
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; The running sum is stored.
; CHECK-LABEL: @prefix_sums(
; WHY: prefix_sums:{{[0-9]+}}: vectorize: loop not vectorized: a value carried between iterations is no induction or reduction{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define i32 @prefix_sums(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %next = add i32 %sum, %x
  store i32 %next, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}

; Floats are added in order,
; CHECK-LABEL: @float_sum(
; WHY: float_sum:{{[0-9]+}}: vectorize: loop not vectorized: a float reduction may not be reordered{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define float @float_sum(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load float, ptr %at
  %next = fadd float %sum, %x
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret float %next
}

; unless the program allows another.
; CHECK-LABEL: @float_sum_in_any_order(
; WHY: float_sum_in_any_order:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: fadd reassoc <4 x float>
define float @float_sum_in_any_order(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi float [ 1.0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load float, ptr %at
  %next = fadd reassoc float %sum, %x
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret float %next
}

; Arithmetic stays in the lanes that its result needs.
; CHECK-LABEL: @bytes(
; WHY: bytes:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: add <4 x i16>
; CHECK: lshr <4 x i16>
define void @bytes(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i8, ptr @a, i64 %i
  %x = load i8, ptr %at
  %wide = zext i8 %x to i32
  %sum = add i32 %wide, 77
  %half = lshr i32 %sum, 1
  %y = trunc i32 %half to i8
  store i8 %y, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Branches become selects.
; CHECK-LABEL: @both_arms_store(
; WHY: both_arms_store:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK: select <4 x i1>
; CHECK: store <4 x i32>
define void @both_arms_store(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  store i32 1, ptr %at
  br label %join
right:
  store i32 2, ptr %at
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; No element is written that the scalar loop leaves alone.
; CHECK-LABEL: @one_arm_stores(
; WHY: one_arm_stores:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-NOT: store <4 x
; CHECK: select i1 {{.*}}, ptr
; CHECK-NOT: store <4 x
define void @one_arm_stores(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %join ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  store i32 1, ptr %at
  br label %join
right:
  br label %join
join:
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A volatile access
; CHECK-LABEL: @volatile_store(
; WHY: volatile_store:{{[0-9]+}}: vectorize: loop not vectorized: it has a volatile access{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @volatile_store(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store volatile i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A call
; CHECK-LABEL: @with_call(
; WHY: with_call:{{[0-9]+}}: vectorize: loop not vectorized: it contains `call`{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @with_call(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 1, ptr %at
  call void @event()
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A second exit
; CHECK-LABEL: @with_break(
; WHY: with_break:{{[0-9]+}}: vectorize: loop not vectorized: it does not have exactly one exit{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @with_break(i8 %n) {
entry:
  %count = zext i8 %n to i64
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %write ]
  %at = getelementptr i32, ptr @a, i64 %i
  %x = load i32, ptr %at
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %exit, label %write
write:
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, %count
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Less than one round
; CHECK-LABEL: @three_iterations(
; WHY: three_iterations:{{[0-9]+}}: vectorize: loop not vectorized: it has too few iterations{{$}}
; CHECK-NOT: <4 x
; CHECK: {{^}}}
define void @three_iterations() {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr i32, ptr @a, i64 %i
  store i32 1, ptr %at
  %i.next = add i64 %i, 1
  %more = icmp slt i64 %i.next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: backward:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @backward(
; CHECK: shufflevector {{.*}} <i32 3, i32 2, i32 1, i32 0>
define void @backward(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %k = sub i64 50, %i
  %from = getelementptr inbounds i32, ptr %q, i64 %k
  %v = load i32, ptr %from
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %v, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: counter_as_a_value:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @counter_as_a_value(
; CHECK: phi <4 x i32>
define void @counter_as_a_value(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %v = trunc i64 %i to i32
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %v, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: maximum:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @maximum(
; CHECK: @llvm.vector.reduce.smax
define i32 @maximum(i64 %n, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %most = phi i32 [ 0, %entry ], [ %most.next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  %most.next = call i32 @llvm.smax.i32(i32 %most, i32 %v)
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %most.next
}

; WHY: previous_element:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @previous_element(
; CHECK: shufflevector {{.*}} <i32 3, i32 4, i32 5, i32 6>
define void @previous_element(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %before = phi i32 [ 0, %entry ], [ %v, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  %d = sub i32 %v, %before
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %d, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: pairs:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @pairs(
; CHECK: load <8 x i32>
define void @pairs(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %from = getelementptr inbounds [2 x i32], ptr %q, i64 %i
  %v = load i32, ptr %from
  %second = getelementptr inbounds i8, ptr %from, i64 4
  %w = load i32, ptr %second
  %sum = add i32 %v, %w
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %sum, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: division_under_a_test:{{[0-9]+}}: vectorize: loop vectorized with 4 lanes{{$}}
; CHECK-LABEL: @division_under_a_test(
; CHECK: select <4 x i1>
; CHECK: udiv <4 x i32>
define void @division_under_a_test(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %latch ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  %c = icmp ne i32 %v, 0
  br i1 %c, label %then, label %latch
then:
  %quotient = udiv i32 100, %v
  br label %latch
latch:
  %r = phi i32 [ %quotient, %then ], [ 0, %loop ]
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %r, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: wide_integers:{{[0-9]+}}: vectorize: loop not vectorized: it uses vectors, aggregates or integers above 64 bits{{$}}
; CHECK-LABEL: @wide_integers(
define void @wide_integers(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at = getelementptr inbounds i128, ptr %p, i64 %i
  store i128 0, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: tests_first:{{[0-9]+}}: vectorize: loop not vectorized: its test is not at its end (run rotate first){{$}}
; CHECK-LABEL: @tests_first(
define void @tests_first(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %exit
body:
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %at
  %i.next = add i64 %i, 1
  br label %loop
exit:
  ret void
}

; WHY: until_a_sentinel:{{[0-9]+}}: vectorize: loop not vectorized: its trip count is unknown{{$}}
; CHECK-LABEL: @until_a_sentinel(
define void @until_a_sentinel(i64 %n, ptr noalias %p, ptr noalias %q) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %from = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %from
  %last = zext i32 %v to i64
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %v, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %last
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: only_counts:{{[0-9]+}}: vectorize: loop not vectorized: nothing in it would use a vector{{$}}
; CHECK-LABEL: @only_counts(
define void @only_counts(i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: always_overlaps:{{[0-9]+}}: vectorize: loop not vectorized: accesses may overlap, and no test can tell{{$}}
; CHECK-LABEL: @always_overlaps(
define void @always_overlaps(i64 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %v = load i32, ptr %p
  %w = add i32 %v, 1
  %at = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 %w, ptr %at
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; WHY: seven_arrays:{{[0-9]+}}: vectorize: loop not vectorized: it needs too many tests for overlap{{$}}
; CHECK-LABEL: @seven_arrays(
define void @seven_arrays(i64 %n, ptr %p0, ptr %p1, ptr %p2, ptr %p3, ptr %p4, ptr %p5, ptr %p6) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %at0 = getelementptr inbounds i32, ptr %p0, i64 %i
  store i32 0, ptr %at0
  %at1 = getelementptr inbounds i32, ptr %p1, i64 %i
  store i32 1, ptr %at1
  %at2 = getelementptr inbounds i32, ptr %p2, i64 %i
  store i32 2, ptr %at2
  %at3 = getelementptr inbounds i32, ptr %p3, i64 %i
  store i32 3, ptr %at3
  %at4 = getelementptr inbounds i32, ptr %p4, i64 %i
  store i32 4, ptr %at4
  %at5 = getelementptr inbounds i32, ptr %p5, i64 %i
  store i32 5, ptr %at5
  %at6 = getelementptr inbounds i32, ptr %p6, i64 %i
  store i32 6, ptr %at6
  %i.next = add nuw i64 %i, 1
  %more = icmp ult i64 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
