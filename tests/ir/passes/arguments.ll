; RUN: assay opt %s --verify --passes effects,arguments | FileCheck %s

; CHECK: @own_object(ptr noalias {{[^,]*}}%p, ptr {{[^,]*}}%q, i1 %again)
define internal void @own_object(ptr %p, ptr %q, i1 %again) noinline {
entry:
  store i8 1, ptr %p
  store i8 2, ptr %q
  br i1 %again, label %more, label %done
more:
  call void @own_object(ptr %p, ptr %q, i1 false)
  br label %done
done:
  ret void
}

; CHECK-NOT: noalias
; CHECK: @caller(
define internal void @passed_twice(ptr %p, ptr %q) noinline {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

define internal void @doubled_by_recursion(ptr %p, ptr %q, i1 %again) noinline {
entry:
  store i8 1, ptr %p
  store i8 2, ptr %q
  br i1 %again, label %more, label %done
more:
  call void @doubled_by_recursion(ptr %p, ptr %p, i1 false)
  br label %done
done:
  ret void
}

define internal void @reachable_otherwise(ptr %p, ptr %slot) noinline {
  %q = load ptr, ptr %slot
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}

define void @caller(ptr %outside, i1 %again) {
  %a = alloca i8
  %b = alloca i8
  %c = alloca i8
  %d = alloca i8
  call void @own_object(ptr %a, ptr %outside, i1 %again)
  call void @passed_twice(ptr %b, ptr %b)
  call void @doubled_by_recursion(ptr %c, ptr %outside, i1 %again)
  store ptr %d, ptr %outside
  call void @reachable_otherwise(ptr %d, ptr %outside)
  ret void
}
