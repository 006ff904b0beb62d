; RUN: assay compile %s -O1 --target x86_64 -S --verify | FileCheck %s
; RUN: assay diff %s
; Branches use the flags of the instruction before them, and switches take the cheapest form.

declare void @note(i32)
declare {i64, i1} @llvm.sadd.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.ssub.with.overflow.i64(i64, i64)
declare {i64, i1} @llvm.smul.with.overflow.i64(i64, i64)
declare void @llvm.experimental.guard(i1, ...)

; CHECK-LABEL: checked:
; CHECK: add
; CHECK-NEXT: jo
; CHECK: sub
; CHECK-NEXT: jo
; CHECK: imul
; CHECK-NEXT: jo
define i64 @checked(i64 %x, i64 %y, i64 %z) {
entry:
  %a = call {i64, i1} @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %sum = extractvalue {i64, i1} %a, 0
  %a.wrapped = extractvalue {i64, i1} %a, 1
  br i1 %a.wrapped, label %failed, label %subtract
subtract:
  %b = call {i64, i1} @llvm.ssub.with.overflow.i64(i64 %sum, i64 %z)
  %difference = extractvalue {i64, i1} %b, 0
  %b.wrapped = extractvalue {i64, i1} %b, 1
  br i1 %b.wrapped, label %failed, label %multiply
multiply:
  %c = call {i64, i1} @llvm.smul.with.overflow.i64(i64 %difference, i64 %y)
  %product = extractvalue {i64, i1} %c, 0
  %c.wrapped = extractvalue {i64, i1} %c, 1
  br i1 %c.wrapped, label %failed, label %done
done:
  ret i64 %product
failed:
  call void @note(i32 0)
  ret i64 0
}

; The side exit is out of line, and only it builds a frame.
; CHECK-LABEL: guarded:
; CHECK-NOT: rsp
; CHECK: add
; CHECK-NEXT: jo
; CHECK-NOT: rsp
; CHECK: ret
; CHECK: call assay_side_exit
define i64 @guarded(i64 %x, i64 %y, double %d) {
  %a = call {i64, i1} @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %sum = extractvalue {i64, i1} %a, 0
  %wrapped = extractvalue {i64, i1} %a, 1
  %fits = xor i1 %wrapped, true
  call void (i1, ...) @llvm.experimental.guard(i1 %fits) ["deopt"(i64 %x, i32 -7, double %d)]
  ret i64 %sum
}

; CHECK-LABEL: both:
; CHECK-NOT: set
; CHECK: cmp
; CHECK-NEXT: j
; CHECK-NOT: set
; CHECK: cmp
; CHECK-NEXT: j
define void @both(i32 %x, i32 %y, i32 %z) {
entry:
  %first = icmp slt i32 %x, %y
  %second = icmp ult i32 %y, %z
  %both = select i1 %first, i1 %second, i1 false
  br i1 %both, label %yes, label %no
yes:
  call void @note(i32 1)
  ret void
no:
  ret void
}

; CHECK-LABEL: zero_flag:
; CHECK: or e
; CHECK-NEXT: j{{n?e}}
define void @zero_flag(i32 %x, i32 %y) {
entry:
  %w = or i32 %x, %y
  %none = icmp eq i32 %w, 0
  br i1 %none, label %no, label %yes
yes:
  call void @note(i32 %w)
  ret void
no:
  ret void
}

; The subtraction's overflow flag would give another answer.
; CHECK-LABEL: positive:
; CHECK: sub
; CHECK-NEXT: test
define void @positive(i32 %x, i32 %y) {
entry:
  %w = sub i32 %x, %y
  %positive = icmp sgt i32 %w, 0
  br i1 %positive, label %yes, label %no
yes:
  call void @note(i32 %w)
  ret void
no:
  ret void
}

; Each case jumps through the one table by itself.
; CHECK-LABEL: dispatch:
; CHECK-COUNT-3: jmp qword ptr [
define i32 @dispatch(i32 %program, i32 %start) {
entry:
  br label %next
next:
  %code = phi i32 [ %program, %entry ], [ %rest, %a ], [ %rest, %b ], [ %rest, %c ], [ %rest, %d ]
  %x = phi i32 [ %start, %entry ], [ %xa, %a ], [ %xb, %b ], [ %xc, %c ], [ %xd, %d ]
  %op = and i32 %code, 7
  %rest = lshr i32 %code, 3
  switch i32 %op, label %done [ i32 1, label %a  i32 2, label %b  i32 3, label %c  i32 4, label %d ]
a:
  %xa = add i32 %x, 5
  br label %next
b:
  %xb = mul i32 %x, %x
  br label %next
c:
  %xc = xor i32 %x, %code
  br label %next
d:
  %xd = sub i32 %code, %x
  br label %next
done:
  ret i32 %x
}

; CHECK-LABEL: blank:
; CHECK: bt
define void @blank(i8 %c) {
entry:
  switch i8 %c, label %no [ i8 9, label %yes  i8 11, label %yes  i8 13, label %yes  i8 32, label %yes ]
yes:
  call void @note(i32 2)
  ret void
no:
  ret void
}
