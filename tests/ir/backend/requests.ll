; RUN: assay compile %s --verify -S --target x86_64 | FileCheck %s --check-prefixes=CHECK,X86
; RUN: assay compile %s --verify -S --target aarch64 | FileCheck %s --check-prefixes=CHECK,A64
; RUN: assay opt %s -O0 | FileCheck %s --check-prefix=TEXT

; TEXT: thread_local(localexec) global
@near = thread_local(localexec) global i32 0

declare void @g()

; CHECK-LABEL: ahead:
; X86: prefetcht0 byte ptr [rdi + 0x40]
; X86: prefetchnta byte ptr [rdi]
; A64: prfm pldl1keep
; A64: prfm pstl1strm, [x0]
define void @ahead(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 64
  call void @llvm.prefetch.p0(ptr %q, i32 0, i32 3, i32 1)
  call void @llvm.prefetch.p0(ptr %p, i32 1, i32 0, i32 1)
  ret void
}

; TEXT: notail call void @g()
; CHECK-LABEL: keeps_its_frame:
; X86: call g
; A64: bl g
define void @keeps_its_frame() {
  notail call void @g()
  ret void
}

; TEXT: @llvm.memset.inline.p0.i64(
; CHECK-LABEL: calls_nothing:
; CHECK-NOT: memset
; CHECK-NOT: memcpy
define void @calls_nothing(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memset.inline.p0.i64(ptr %p, i8 1, i64 %n, i1 false)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr %q, ptr %p, i64 1000, i1 false)
  ret void
}

; CHECK-LABEL: each_byte_once:
; X86: mov dword ptr [rdi], 0
; X86-NEXT: mov word ptr [rdi + 4], 0
; X86-NEXT: mov byte ptr [rdi + 6], 0
define void @each_byte_once(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 7, i1 true)
  ret void
}

; CHECK-LABEL: local_exec:
; X86: fs:[0]
; A64: tpidr_el0
; CHECK-NOT: {{call|blr|GOTTPOFF|gottprel}}
define i32 @local_exec() {
  %x = load i32, ptr @near
  ret i32 %x
}

declare void @each_its_own(i32) nomerge
declare void @bound_at_once() nonlazybind

; CHECK-LABEL: unmerged:
; CHECK: {{call|bl}} each_its_own
; CHECK: {{call|bl}} each_its_own
define void @unmerged(i1 %c, ptr %p) {
  br i1 %c, label %one, label %other
one:
  store volatile i32 1, ptr %p
  call void @each_its_own(i32 70000)
  unreachable
other:
  store volatile i8 2, ptr %p
  call void @each_its_own(i32 70000)
  unreachable
}

; CHECK-LABEL: without_plt:
; CHECK: {{call r|blr x}}
; CHECK: {{jmp r|br x}}
define void @without_plt() {
  call void @bound_at_once()
  call void @bound_at_once()
  ret void
}
