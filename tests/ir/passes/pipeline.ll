; What only the order of the passes achieves.
; RUN: assay opt %s --verify -O1 | FileCheck %s
; RUN: assay opt %s --verify -O2 | FileCheck %s --check-prefixes=CHECK,O2

; A function that only prefetches is not taken for one that does nothing.
; RUN: assay compile %s --target x86_64 -S | FileCheck %s --check-prefix=CODE
; CODE-LABEL: looks_ahead:
; CODE: prefetcht0
define void @looks_ahead(ptr %p) {
  call void @prefetch_row(ptr %p)
  ret void
}

define internal void @prefetch_row(ptr %p) {
  call void @llvm.prefetch.p0(ptr %p, i32 0, i32 3, i32 1)
  ret void
}

declare void @llvm.prefetch.p0(ptr, i32, i32, i32)

define internal i32 @twice(i32 %x) {
  %r = add i32 %x, %x
  ret i32 %r
}

define internal i32 @apply(ptr %function, i32 %x) {
  %r = call i32 %function(i32 %x)
  ret i32 %r
}

; CHECK-LABEL: @call_becomes_direct(
; CHECK-NEXT: ret i32 42
define i32 @call_becomes_direct() {
  %r = call i32 @apply(ptr @twice, i32 21)
  ret i32 %r
}

; It has one call, yet is not inlined, and must be cleaned up all the same.
; CHECK-LABEL: @kept_after_all(
; CHECK: load
; CHECK-NOT: load
; CHECK: ret i32
define internal i32 @kept_after_all(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %r = mul i32 %a, %b
  ret i32 %r
}

define i32 @refuses_to_inline(ptr %p) {
  %r = call i32 @kept_after_all(ptr %p) noinline
  ret i32 %r
}

define internal i32 @negate(i32 %x) {
  %r = sub i32 0, %x
  ret i32 %r
}

; O2-LABEL: @always_given_negate(
; O2-NOT: call
; O2: ret i32
define internal i32 @always_given_negate(ptr %function, i32 %x) noinline {
  %r = call i32 %function(i32 %x)
  ret i32 %r
}

define i32 @passes_negate(i32 %x) {
  %r = call i32 @always_given_negate(ptr @negate, i32 %x)
  ret i32 %r
}
