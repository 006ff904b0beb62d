; RUN: assay opt -O0 %s -o out.ll && FileCheck %s < out.ll && llvm-as-22 out.ll -o /dev/null
; RUN: assay opt -O0 out.ll | cmp - out.ll

; CHECK: define noundef range(i32 0, 9) i32 @f(ptr captures(none) align 4 initializes((0, 4)) %p) #0
define noundef range(i32 0, 9) i32 @f(ptr nocapture initializes((0, 4)) align 4 %p) #7 !dbg !9 {
entry:
  ; CHECK: call void @llvm.lifetime.start.p0(ptr %a)
  %a = alloca [2 x i32]
  %first = bitcast [2 x i32]* %a to i8*
  call void @llvm.lifetime.start.p0i8(i64 8, i8* %first)
  br label %loop
loop:
  ; CHECK: load i32, ptr %p, align 4, !range [[RANGE:![0-9]+]], !noundef
  %x = load i32, ptr %p, !tbaa !9, !range !0, !noundef !{}
    #dbg_value(i32 %x, !9, !DIExpression(), !9)
  %c = icmp eq i32 %x, 0
  ; CHECK: call void (i1, ...) @llvm.experimental.guard(i1 %c, i32 3) [ "deopt"(i32 %x) ]
  call void (i1, ...) @llvm.experimental.guard(i1 %c, i32 3) [ "deopt"(i32 %x) ]
  ; CHECK: label %done, !llvm.loop
  br i1 %c, label %loop, label %done, !llvm.loop !1
done:
  ; CHECK: [[ANSWER:%[0-9]+]] = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ; CHECK-NEXT: ret i32 [[ANSWER]]
  %answer = call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]
  ret i32 %answer
}

declare void @llvm.lifetime.start.p0i8(i64, i8*)

; CHECK: attributes #0 = { nounwind memory(argmem: read) uwtable "key"="value" }
attributes #7 = { argmemonly readonly noinline optnone nounwind uwtable "key"="value" }
; CHECK: [[RANGE]] = !{i32 0, i32 2, i32 5, i32 9}
; CHECK: !{!"llvm.loop.mustprogress"}
!0 = !{i32 0, i32 2, i32 5, i32 9}
!1 = distinct !{!1, !9, !2}
!2 = !{!"llvm.loop.mustprogress"}
!9 = !DILocation(line: 1, scope: null)
