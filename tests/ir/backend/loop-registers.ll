; RUN: assay compile %s -O0 --target x86_64 -S --verify | FileCheck %s --check-prefix=NEST
; RUN: assay compile %s -O1 --target x86_64 -S --verify | FileCheck %s --check-prefix=STEP
; RUN: assay diff %s

; Values that only pass through the inner loop stay in their registers.
; NEST-LABEL: nest:
; NEST-NOT: rsp
; NEST: ret
define i32 @nest(i8 %rows, i32 %seed) {
entry:
  br label %outer
outer:
  %row = phi i8 [ %rows, %entry ], [ %row.next, %latch ]
  %total = phi i32 [ %seed, %entry ], [ %total.next, %latch ]
  br label %inner
inner:
  %x = phi i32 [ %total, %outer ], [ %x.next, %inner ]
  %x.next = lshr i32 %x, 1
  %large = icmp ugt i32 %x.next, 99
  br i1 %large, label %inner, label %latch
latch:
  %total.next = add i32 %total, %x.next
  %row.next = lshr i8 %row, 1
  %more = icmp ne i8 %row.next, 0
  br i1 %more, label %outer, label %done
done:
  ret i32 %total.next
}

; The counter's old value is wanted after the loop, which must not cost a copy inside it.
; STEP-LABEL: old_counter:
; STEP: [[LOOP:.L[0-9]+]]:
; STEP-NOT: {{mov r|lea}}
; STEP: j{{[a-z]+}} [[LOOP]]
define i64 @old_counter(i64 %start, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ %start, %entry ], [ %i.next, %loop ]
  store volatile i64 %i, ptr %p
  %i.next = add i64 %i, 3
  %low = and i64 %i.next, 7
  %more = icmp ne i64 %low, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %i
}
