; RUN: assay opt -O0 %s -o out.ll && FileCheck %s < out.ll && llvm-as-22 out.ll -o /dev/null
; RUN: assay opt -O0 out.ll | cmp - out.ll

; CHECK: %list = type { ptr, i152, ptr }
%list = type { %list*, i152, [2 x %pair]* }
%pair = type { %list, i8 }

; CHECK: @wide = global i256 -57896044618658097711785492504343953926634992332820282019728792003956564819968
@wide = global i256 57896044618658097711785492504343953926634992332820282019728792003956564819968
; CHECK: @signalling = global float 0x7FF4000000000000
@signalling = global float 0x7FF4000000000000
; CHECK: @node = global %list { ptr getelementptr (i8, ptr @node, i64 8), i152 -2, ptr null }
@node = global %list { %list* bitcast (i152* getelementptr (%list, %list* @node, i32 0, i32 1) to %list*), i152 -2, [2 x %pair]* null }
; CHECK: @holes = global { i8, [2 x i8], <4 x i1> } { i8 127
; CHECK-SAME: [2 x i8] undef, <4 x i1> <i1 true, i1 false, i1 true, i1 true> }
@holes = global { i8, [2 x i8], <4 x i1> } { i8 u0x7F, [2 x i8] undef, <4 x i1> <i1 1, i1 0, i1 1, i1 1> }
; CHECK: @table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
@table = constant [1 x i32] [i32 trunc (i64 sub (i64 ptrtoint (ptr @wide to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
; CHECK: @huge = global [1000000000000 x i8] zeroinitializer
@huge = global [1000000000000 x i8] zeroinitializer

; An expression in a phi is computed where it dominates the edge.
; CHECK: entry:
; CHECK-NEXT: %0 = ptrtoint ptr @wide to i64
; CHECK: phi i64 [ [[ADDRESS:%[0-9]+]], %entry ], [ [[ADDRESS]], %entry ]
define i64 @expression_in_phi(i1 %c) {
entry:
  br i1 %c, label %join, label %join
join:
  %p = phi i64 [ ptrtoint (ptr @wide to i64), %entry ], [ ptrtoint (ptr @wide to i64), %entry ]
  ret i64 %p
}
