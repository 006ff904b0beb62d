; RUN: not assay diff %s --optimizer "opt-22 -S -passes=loop-unroll" | FileCheck %s
; The store breaks its own promise on the second trip, so its two copies are no fault of unrolling.
; CHECK: f: inconclusive
; CHECK: !noalias to its own scope

@g = global i8 0

define void @f() {
entry:
  br label %loop

loop:
  %again = phi i8 [ 1, %entry ], [ 0, %loop ]
  store i8 0, ptr @g, !alias.scope !2, !noalias !2
  %goes_on = icmp ne i8 %again, 0
  br i1 %goes_on, label %loop, label %done

done:
  ret void
}

!0 = !{!"domain"}
!1 = !{!"scope", !0}
!2 = !{!1}
