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
