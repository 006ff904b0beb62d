; RUN: assay opt %s --verify --passes inline --remarks 2>&1 >/dev/null | FileCheck %s
; RUN: assay opt %s --passes inline | FileCheck %s --check-prefix=BODY

declare void @llvm.experimental.guard(i1, ...)

define i8 @changes_its_copy(ptr byval(i8) %p) {
  store i8 1, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK: by_value:{{[0-9]+}}: inline: inlined @changes_its_copy
; BODY-LABEL: @by_value(
; BODY: [[COPY:%.*]] = alloca i8
; BODY: @llvm.memcpy
; BODY: store i8 1, ptr [[COPY]]
define i8 @by_value(ptr %p) {
  %v = call i8 @changes_its_copy(ptr byval(i8) %p)
  ret i8 %v
}

define void @guarded(i1 %c) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  ret void
}

define weak void @replaceable() {
  ret void
}

define void @marked() noinline {
  ret void
}

define void @growing(i8 %n) {
  %a = alloca i8, i8 %n
  ret void
}

; CHECK-DAG: kept the call to @guarded: it has a side exit
; CHECK-DAG: kept the call to @replaceable: the linker may replace it
; CHECK-DAG: kept the call to @marked: it is marked noinline
; CHECK-DAG: kept the call to @growing: its frame has no fixed size
define void @obstacles(i1 %c) {
  call void @guarded(i1 %c)
  call void @replaceable()
  call void @marked()
  call void @growing(i8 1)
  ret void
}

; CHECK: odd:{{[0-9]+}}: inline: inlined @even
; CHECK: even:{{[0-9]+}}: inline: kept the call to @odd: it is recursive
define i1 @even(i8 %n) {
entry:
  %zero = icmp eq i8 %n, 0
  br i1 %zero, label %yes, label %more
more:
  %less = sub i8 %n, 1
  %v = call i1 @odd(i8 %less)
  ret i1 %v
yes:
  ret i1 true
}

define i1 @odd(i8 %n) {
  %v = call i1 @even(i8 %n)
  %not = xor i1 %v, true
  ret i1 %not
}
