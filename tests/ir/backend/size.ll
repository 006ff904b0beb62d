; RUN: assay compile %s --verify -S --target x86_64 | FileCheck %s --check-prefixes=CHECK,X86
; RUN: assay compile %s --verify -S --target aarch64 | FileCheck %s --check-prefixes=CHECK,A64

declare void @g(i32, i32)
declare void @h(i32, i32)
declare void @after()

; CHECK-LABEL: same_tails:
; CHECK: {{call|bl}} g
; CHECK-NOT: {{call|bl}} g
define void @same_tails(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %one, label %other
one:
  %a = mul i32 %x, %y
  call void @g(i32 %a, i32 70000)
  br label %join
other:
  %b = sdiv i32 %x, %y
  call void @g(i32 %b, i32 70000)
  br label %join
join:
  call void @after()
  ret void
}

; The bytes are the same, but not the relocations.
; CHECK-LABEL: other_callees:
; CHECK-DAG: {{call|bl}} g
; CHECK-DAG: {{call|bl}} h
define void @other_callees(i1 %c) {
  br i1 %c, label %one, label %other
one:
  call void @g(i32 1, i32 2)
  br label %join
other:
  call void @h(i32 1, i32 2)
  br label %join
join:
  call void @after()
  ret void
}

; The expected side falls through, although a test for equality is otherwise taken to fail.
; CHECK-LABEL: expected:
; CHECK: {{jmp|b}} g
; CHECK: {{jmp|b}} h
define void @expected(i32 %x) {
  %c = icmp ne i32 %x, 5
  %wide = zext i1 %c to i64
  %hinted = call i64 @llvm.expect.i64(i64 %wide, i64 0)
  %rare = icmp ne i64 %hinted, 0
  br i1 %rare, label %seldom, label %often
seldom:
  call void @h(i32 1, i32 2)
  ret void
often:
  call void @g(i32 3, i32 4)
  ret void
}

; CHECK-LABEL: field_as_index:
; X86: shr {{e..}}, 3
; X86-NEXT: and {{e..}}, 0xff0
; A64: lsl #4
define ptr @field_as_index(ptr %p, i32 %word) {
  %shifted = lshr i32 %word, 7
  %field = and i32 %shifted, 255
  %index = zext i32 %field to i64
  %q = getelementptr [16 x i8], ptr %p, i64 %index
  ret ptr %q
}
