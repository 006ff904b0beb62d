; RUN: assay opt --passes simplify %s | FileCheck %s
; RUN: assay diff %s
; The rewrites written in C, and rules on the lanes of vectors.

@table = constant [2 x i16] [i16 1, i16 2]
@variable = global i16 5
@other = global i16 6

; CHECK-LABEL: @constant_load(
; CHECK: load i16, ptr @variable
; CHECK-NEXT: add i16 %{{.*}}, 2
define i16 @constant_load() {
  %at = getelementptr [2 x i16], ptr @table, i32 0, i32 1
  %a = load i16, ptr %at
  %b = load i16, ptr @variable
  %r = add i16 %a, %b
  ret i16 %r
}

; CHECK-LABEL: @objects_differ(
; CHECK: ret i1 false
define i1 @objects_differ() {
  %inside = getelementptr i8, ptr @variable, i64 1
  %r = icmp eq ptr %inside, @other
  ret i1 %r
}

; CHECK-LABEL: @end_may_touch(
; CHECK: icmp eq
define i8 @end_may_touch() {
  %end = getelementptr i8, ptr @variable, i64 2
  %touches = icmp eq ptr %end, @other
  %r = select i1 %touches, i8 3, i8 5
  ret i8 %r
}

; CHECK-LABEL: @reciprocals(
; CHECK: fmul float %x, -2.500000e-01
; CHECK: fdiv float %{{.*}}, 3.0
; CHECK: fdiv float %{{.*}}, 0x47E0000000000000
define float @reciprocals(float %x) {
  %a = fdiv float %x, -4.0
  %b = fdiv float %a, 3.0
  %c = fdiv float %b, 0x47E0000000000000
  ret float %c
}

; CHECK-LABEL: @cannot_overflow(
; CHECK: ret i1 false
define i1 @cannot_overflow(i8 %a) {
  %x = zext i8 %a to i16
  %checked = call {i16, i1} @llvm.sadd.with.overflow.i16(i16 %x, i16 9)
  %r = extractvalue {i16, i1} %checked, 1
  ret i1 %r
}

; CHECK-LABEL: @lane_and_field(
; CHECK-NEXT: ret i8 %x
define i8 @lane_and_field(<2 x i8> %v, i8 %x, i8 %y) {
  %put = insertelement <2 x i8> %v, i8 %x, i32 1
  %turned = shufflevector <2 x i8> %put, <2 x i8> %v, <2 x i32> <i32 1, i32 2>
  %lane = extractelement <2 x i8> %turned, i32 0
  %first = insertvalue {i8, i8} poison, i8 %lane, 0
  %both = insertvalue {i8, i8} %first, i8 %y, 1
  %r = extractvalue {i8, i8} %both, 0
  ret i8 %r
}

; CHECK-LABEL: @each_lane(
; CHECK-NEXT: shl nuw <2 x i32> %x,
; CHECK-NEXT: mul <2 x i32> %{{.*}}, <i32 4, i32 8>
define <2 x i32> @each_lane(<2 x i32> %x) {
  %a = mul nuw <2 x i32> %x, <i32 8, i32 8>
  %b = lshr <2 x i32> %a, zeroinitializer
  %c = mul <2 x i32> %b, <i32 4, i32 8>
  ret <2 x i32> %c
}

; CHECK-LABEL: @one_condition(
; CHECK-NEXT: select i1 %c
define <2 x i8> @one_condition(i1 %c) {
  %r = select i1 %c, <2 x i8> <i8 1, i8 1>, <2 x i8> zeroinitializer
  ret <2 x i8> %r
}

; Both tests of the range must see the same bits.
; CHECK-LABEL: @maybe_undef_twice(
; CHECK: [[ONCE:%.*]] = freeze i32 %loaded
; CHECK-NEXT: add i32 [[ONCE]], -48
define i1 @maybe_undef_twice(ptr %p) {
  %loaded = load i32, ptr %p
  %low = icmp sge i32 %loaded, 48
  %high = icmp sle i32 %loaded, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

; CHECK-LABEL: @same_in_each_lane(
; CHECK-NEXT: insertelement <3 x i8> poison, i8 %x, i{{32|64}} 0
; CHECK-NEXT: shufflevector {{.*}} zeroinitializer
; CHECK-NEXT: ret
define <3 x i8> @same_in_each_lane(<3 x i8> %old, i8 %x) {
  %a = insertelement <3 x i8> %old, i8 %x, i32 0
  %b = insertelement <3 x i8> %a, i8 %x, i32 1
  %c = insertelement <3 x i8> %b, i8 %x, i32 2
  ret <3 x i8> %c
}

; CHECK-LABEL: @one_lane_is_left(
; CHECK-NOT: shufflevector
; CHECK: ret
define <3 x i8> @one_lane_is_left(<3 x i8> %old, i8 %x) {
  %b = insertelement <3 x i8> %old, i8 %x, i32 1
  %c = insertelement <3 x i8> %b, i8 %x, i32 2
  ret <3 x i8> %c
}
