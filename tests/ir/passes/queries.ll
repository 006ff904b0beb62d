; RUN: assay opt %s --verify --passes queries | FileCheck %s --check-prefixes=CHECK,EARLY
; RUN: assay opt %s --verify --passes last-queries | FileCheck %s --check-prefixes=CHECK,LAST
; RUN: assay opt %s --verify --passes queries | opt-22 -passes=verify -disable-output
; RUN: assay compile %s -O0 --verify -o out.o

@small = global [8 x i8] zeroinitializer
@large = global [20 x i8] zeroinitializer
@replaceable = weak global [8 x i8] zeroinitializer

declare ptr @calloc(i64, i64) allocsize(0, 1)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)

; CHECK-LABEL: @inside(
; CHECK: ret i64 5
define i64 @inside() {
  %p = getelementptr i8, ptr @small, i64 3
  %n = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %n
}

; CHECK-LABEL: @before_the_start(
; CHECK: ret i64 0
define i64 @before_the_start() {
  %a = alloca i32
  %p = getelementptr i8, ptr %a, i64 -1
  %n = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %n
}

; CHECK-LABEL: @either(
; CHECK: sub i64 20, 8
define i64 @either(i1 %c) {
  %p = select i1 %c, ptr @small, ptr @large
  %most = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  %n = sub i64 %most, %least
  ret i64 %n
}

; CHECK-LABEL: @allocated(
; CHECK: ret i64 12
define i64 @allocated() {
  %p = call ptr @calloc(i64 3, i64 4)
  %n = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %n
}

; CHECK-LABEL: @computed(
; CHECK: mul i64 %count, 4
; CHECK: @llvm.usub.sat
define i64 @computed(i64 %count, i64 %i) {
  %a = alloca i32, i64 %count
  %p = getelementptr i8, ptr %a, i64 %i
  %n = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 true)
  ret i64 %n
}

; CHECK-LABEL: @unknown(
; EARLY-COUNT-2: @llvm.objectsize.i64.p0(
; LAST: sub i64 -1, 0
define i64 @unknown(ptr %p) {
  %most = call i64 @llvm.objectsize.i64.p0(ptr @replaceable, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 true, i1 true, i1 false)
  %n = sub i64 %most, %least
  ret i64 %n
}

; CHECK-LABEL: @constant(
; EARLY: @llvm.is.constant.i32(i32 %x)
; LAST: xor i1 true, false
define i1 @constant(i32 %x) {
  %yes = call i1 @llvm.is.constant.i32(i32 7)
  %no = call i1 @llvm.is.constant.i32(i32 %x)
  %r = xor i1 %yes, %no
  ret i1 %r
}

; CHECK-LABEL: @fortified(
; CHECK-NEXT: @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8,
; CHECK-NEXT: @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 8)
; CHECK-NEXT: @__memcpy_chk(ptr %p, ptr %q, i64 %n, i64 8)
; CHECK: @llvm.memset.p0.i64(
define void @fortified(ptr %p, ptr %q, i64 %n) {
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 8, i64 8)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 9, i64 8)
  call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %n, i64 8)
  call ptr @__memset_chk(ptr %p, i32 1, i64 %n, i64 -1)
  ret void
}
