; Every kind of atomic agrees on all engines, survives printing and optimizing, and gets its barriers.
; RUN: assay diff %s
; RUN: assay opt -O2 %s | tee optimized.ll | FileCheck %s
; RUN: llvm-as-22 optimized.ll -o /dev/null
; RUN: assay compile %s --target x86_64 -o x86.o && llvm-objdump-22 -d x86.o | FileCheck %s --check-prefix X86
; RUN: assay compile %s --target aarch64 -o a64.o && llvm-objdump-22 -d a64.o | FileCheck %s --check-prefix A64

@data = global i32 0
@flag = global i32 0
@pair = global i128 5, align 16
@real = global double 1.5
@slot = global ptr null

; CHECK-LABEL: @publish(
; CHECK: store i32 1, ptr @data
; CHECK: store atomic i32 %x, ptr @flag seq_cst, align 4
; CHECK: store i32 2, ptr @data
; CHECK: fence syncscope("singlethread") acquire
; CHECK: fence seq_cst
; CHECK: load atomic volatile i32, ptr @flag acquire
; CHECK: load i32, ptr @data
; X86-LABEL: <publish>:
; X86: xchgl
; X86: mfence
; A64-LABEL: <publish>:
; A64: stlr
; A64-NOT: ishld
; A64: dmb ish
; A64: ldar
define i32 @publish(i32 %x) {
  store i32 1, ptr @data
  store atomic i32 %x, ptr @flag seq_cst, align 4
  store i32 2, ptr @data
  fence syncscope("singlethread") acquire
  fence seq_cst
  %unused = load atomic volatile i32, ptr @flag acquire, align 4
  %v = load i32, ptr @data
  ret i32 %v
}

; The upper half of the register must not survive an exchange that succeeds.
; CHECK: cmpxchg weak volatile ptr @flag, i32 %low, i32 9 acq_rel acquire
; X86-LABEL: <exchange>:
; X86: lock
; X86-NEXT: cmpxchgl
; A64-LABEL: <exchange>:
; A64: ldaxr
; A64: stlxr
define i64 @exchange(i64 %x) {
  %low = trunc i64 %x to i32
  store i32 %low, ptr @flag
  %result = cmpxchg weak volatile ptr @flag, i32 %low, i32 9 acq_rel acquire
  %old = extractvalue { i32, i1 } %result, 0
  %wide = zext i32 %old to i64
  ret i64 %wide
}

define i128 @wide(i128 %x) {
  %a = atomicrmw nand ptr @pair, i128 %x seq_cst
  %b = load atomic i128, ptr @pair acquire, align 16
  store atomic i128 %a, ptr @pair release, align 16
  ret i128 %b
}

define double @floats(double %x) {
  %a = atomicrmw fsub ptr @real, double %x monotonic
  %b = atomicrmw xchg ptr @real, double %a monotonic
  %c = atomicrmw fmaximum ptr @real, double 2.0 seq_cst
  ret double %b
}

define ptr @pointers(ptr %p) {
  %old = atomicrmw xchg ptr @slot, ptr @data release
  %result = cmpxchg ptr @slot, ptr @data, ptr @flag monotonic monotonic
  %now = load atomic ptr, ptr @slot unordered, align 8
  ret ptr %now
}

define i8 @wrapping(ptr %p, i8 %x) {
  %a = atomicrmw uinc_wrap ptr %p, i8 %x monotonic
  %b = atomicrmw udec_wrap ptr %p, i8 %a monotonic
  %c = atomicrmw usub_cond ptr %p, i8 %x monotonic
  %d = atomicrmw usub_sat ptr %p, i8 %b monotonic
  %e = atomicrmw or ptr %p, i8 %c monotonic
  ret i8 %d
}
