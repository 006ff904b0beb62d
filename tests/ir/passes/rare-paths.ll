; RUN: assay opt %s --verify --passes simplify,effects,inline | FileCheck %s
; RUN: assay opt %s --verify --passes simplify,if-conversion | FileCheck %s --check-prefix=BIASED

declare void @abort() noreturn
declare void @g()

define void @fails() noinline {
  call void @abort()
  unreachable
}

; A side exit returns from the function.
define void @exits(i1 %c) noinline {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  call void @abort()
  unreachable
}

; CHECK-LABEL: @ends_at_the_call(
; CHECK-NEXT: call void @exits(
; CHECK-NEXT: call void @fails()
; CHECK-NEXT: unreachable
define void @ends_at_the_call(i1 %c) {
  call void @exits(i1 %c)
  call void @fails()
  call void @g()
  ret void
}

define void @middling() {
  call void @g()
  call void @g()
  call void @g()
  ret void
}

; CHECK-LABEL: @inlines_where_it_runs(
; CHECK: seldom:
; CHECK-NEXT: call void @middling()
; CHECK: doomed:
; CHECK-NEXT: call void @middling()
; CHECK: often:
; CHECK-NEXT: call void @g()
define void @inlines_where_it_runs(i1 %c, i1 %d) {
  %hinted = call i1 @llvm.expect.i1(i1 %c, i1 false)
  br i1 %hinted, label %seldom, label %next
seldom:
  call void @middling()
  ret void
next:
  br i1 %d, label %doomed, label %often
doomed:
  call void @middling()
  call void @abort()
  unreachable
often:
  call void @middling()
  ret void
}

; BIASED-LABEL: @stays_a_branch(
; BIASED-NOT: select
define i32 @stays_a_branch(i1 %c, i32 %x) {
entry:
  %hinted = call i1 @llvm.expect.i1(i1 %c, i1 false)
  br i1 %hinted, label %seldom, label %join
seldom:
  %y = xor i32 %x, 9
  br label %join
join:
  %r = phi i32 [ %x, %entry ], [ %y, %seldom ]
  ret i32 %r
}
