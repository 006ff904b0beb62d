; RUN: assay opt -O0 %s -o out.ll && FileCheck %s < out.ll && llvm-as-22 out.ll -o /dev/null
; RUN: assay opt -O0 out.ll | cmp - out.ll
; RUN: assay opt -O2 %s | FileCheck %s --check-prefix=KEPT
; RUN: ! assay compile %s -o out.o 2> errors && grep -q '@catches is unsupported: exceptions' errors

@int = external constant ptr
@table = global [4 x i8] zeroinitializer
declare i32 @work(i32)
declare i32 @unwinder(...)

; CHECK: define ptr @catches() personality ptr @unwinder
; KEPT: define ptr @catches() personality ptr @unwinder
define ptr @catches() personality ptr @unwinder {
entry:
  ; CHECK: getelementptr
  ; CHECK-NEXT: %r = invoke i32 @work(i32 1) to label %done unwind label %pad
  ; KEPT: invoke i32 @work(i32 1) to label %done unwind label %pad
  %r = invoke i32 @work(i32 1)
          to label %done unwind label %pad
pad:
  ; CHECK: landingpad { ptr, i32 } cleanup catch ptr @int filter [0 x ptr] zeroinitializer
  %e = landingpad { ptr, i32 }
          cleanup
          catch ptr @int
          filter [0 x ptr] zeroinitializer
  %selector = extractvalue { ptr, i32 } %e, 1
  ; CHECK: call i32 @llvm.eh.typeid.for.p0(ptr @int)
  %id = call i32 @llvm.eh.typeid.for(ptr @int)
  %is_int = icmp eq i32 %selector, %id
  br i1 %is_int, label %done, label %onward
onward:
  ; CHECK: resume { ptr, i32 } %e
  resume { ptr, i32 } %e
done:
  %p = phi ptr [ getelementptr (i8, ptr @table, i64 2), %entry ], [ null, %pad ]
  ret ptr %p
}

; CHECK: %r = musttail call i32 @work(i32 %x)
; KEPT: %r = musttail call i32 @work(i32 %x)
define i32 @forwards(i32 %x) {
  %r = musttail call i32 @work(i32 %x)
  ret i32 %r
}

; KEPT: define i8 @annotated
; KEPT-NEXT: load i8, ptr %p, align 1{{$}}
define i8 @annotated(ptr %p) {
  ; CHECK: call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8, i32 4) ]
  ; CHECK-NEXT: call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8, i32 4), "ignore"(), "nonnull"(ptr %p) ]
  ; CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata [[SCOPES:![0-9]+]])
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  ; CHECK-NEXT: !alias.scope [[SCOPES]]
  %x = load i8, ptr %p, !alias.scope !2
  ret i8 %x
}

!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
