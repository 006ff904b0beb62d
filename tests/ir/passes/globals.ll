; RUN: assay opt %s --verify --passes arguments,globals,effects,loads,globals | FileCheck %s

; CHECK-NOT: @unused
; CHECK: @never_written = internal constant
; CHECK-NOT: @never_read
; CHECK: @given_away = internal global
; CHECK: @visible = global
@unused = internal global ptr @unused_function
@never_written = internal global [2 x i8] [i8 1, i8 2]
@never_read = internal global i8 0
@given_away = internal global i8 0
@visible = global i8 0
@confined = internal global i8 0
declare void @keep(ptr)

; CHECK-NOT: @unused_function
define internal void @unused_function() {
  store ptr null, ptr @unused
  ret void
}

define i8 @touch(i64 %i) {
  store i8 1, ptr @never_read
  call void @keep(ptr @given_away)
  %p = getelementptr i8, ptr @never_written, i64 %i
  %v = load i8, ptr %p
  ret i8 %v
}

define void @writes_elsewhere(ptr %p) {
  %q = load ptr, ptr %p
  store i8 2, ptr %q
  ret void
}

; CHECK-LABEL: @confined_variable(
; CHECK: add i8 1, %other
define i8 @confined_variable(ptr %p, ptr %q) {
  store i8 1, ptr @confined
  store i8 1, ptr @given_away
  store i8 2, ptr %p
  call void @writes_elsewhere(ptr %q)
  %own = load i8, ptr @confined
  %other = load i8, ptr @given_away
  %v = add i8 %own, %other
  ret i8 %v
}

; CHECK-LABEL: define internal i8 @callee(
; CHECK: add i8 7, %varying
define internal i8 @callee(i8 %same, i8 %varying) {
  %v = add i8 %same, %varying
  ret i8 %v
}

define i8 @caller() {
  %a = call i8 @callee(i8 7, i8 1)
  %b = call i8 @callee(i8 7, i8 %a)
  ret i8 %b
}
