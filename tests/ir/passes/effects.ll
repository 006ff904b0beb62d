; RUN: assay opt %s --verify --passes effects | FileCheck %s

@global = global i8 0
declare void @unknown(ptr)

; CHECK: define i8 @reads_argument(ptr {{.*}}readonly{{.*}} %p) [[READS:#[0-9]+]]
define i8 @reads_argument(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK: define i8 @reads_own_frame() [[NOTHING:#[0-9]+]]
define i8 @reads_own_frame() {
  %x = alloca i8
  store i8 1, ptr %x
  %v = call i8 @reads_argument(ptr %x)
  ret i8 %v
}

; CHECK: define void @may_spin(i1 %c) [[SPINS:#[0-9]+]]
define void @may_spin(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK: define void @gives_away(ptr %p) {
define void @gives_away(ptr %p) {
  call void @unknown(ptr %p)
  ret void
}

; CHECK: define weak void @replaceable() {
define weak void @replaceable() {
  ret void
}

declare void @writes_through_box(ptr readonly) nounwind memory(readwrite, inaccessiblemem: none)

; CHECK: define void @boxes_argument(ptr %p) [[BOXES:#[0-9]+]]
define void @boxes_argument(ptr %p) {
  %box = alloca ptr
  store ptr %p, ptr %box
  call void @writes_through_box(ptr %box)
  ret void
}

; CHECK-DAG: [[BOXES]] = { nounwind memory(readwrite, inaccessiblemem: none) }
; CHECK-DAG: [[READS]] = { willreturn nounwind memory(argmem: read) }
; CHECK-DAG: [[NOTHING]] = { willreturn nounwind memory(none) }
; CHECK-DAG: [[SPINS]] = { nounwind memory(none) }
