; RUN: assay compile %s --target aarch64 -S | FileCheck %s
; RUN: assay diff %s
; Checked arithmetic and guards cost one branch on the flags.

declare void @llvm.experimental.guard(i1, ...)
declare void @overflowed()

; CHECK-LABEL: checked_add:
; CHECK: adds x{{[0-9]+}}, x0, x1
; CHECK-NEXT: b.v{{[sc]}}
define i64 @checked_add(i64 %x, i64 %y) {
  %pair = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %x, i64 %y)
  %flag = extractvalue { i64, i1 } %pair, 1
  br i1 %flag, label %slow, label %done
slow:
  call void @overflowed()
  ret i64 0
done:
  %sum = extractvalue { i64, i1 } %pair, 0
  ret i64 %sum
}

; The product is computed although only the flag is used.
; CHECK-LABEL: flag_alone:
; CHECK: umull
; CHECK-NEXT: cmp
; CHECK-NEXT: b.{{ne|eq}}
define void @flag_alone(i32 %x, i32 %y) {
  %pair = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %x, i32 %y)
  %flag = extractvalue { i32, i1 } %pair, 1
  br i1 %flag, label %slow, label %done
slow:
  call void @overflowed()
  br label %done
done:
  ret void
}

; CHECK-LABEL: guarded_difference:
; CHECK: subs
; CHECK-NEXT: b.vs
define i32 @guarded_difference(i32 %x, i32 %y) {
  %pair = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %x, i32 %y)
  %flag = extractvalue { i32, i1 } %pair, 1
  %fits = xor i1 %flag, true
  call void (i1, ...) @llvm.experimental.guard(i1 %fits) [ "deopt"(i32 %x, i32 %y) ]
  %difference = extractvalue { i32, i1 } %pair, 0
  ret i32 %difference
}

; The side exit lies after the return.
; CHECK-LABEL: bounds_guard:
; CHECK: cmp x0, x1
; CHECK-NEXT: b.hs
; CHECK-NOT: str
; CHECK: ret
define i64 @bounds_guard(i64 %index, i64 %length, double %live) {
  %inside = icmp ult i64 %index, %length
  call void (i1, ...) @llvm.experimental.guard(i1 %inside) [ "deopt"(i64 %index, double %live) ]
  %left = sub i64 %length, %index
  ret i64 %left
}
