; LLVM marks @f memory(none), though its call copies @g. Nobody reads the copy, so that is right.
; RUN: assay diff %s --optimizer 'opt-14 -S -passes=function-attrs'
; RUN: assay diff %s --optimizer 'opt-22 -S -passes=function-attrs'

@g = global [2 x i64] zeroinitializer

define internal void @ignore(ptr byval([2 x i64]) %copy) {
  ret void
}

define void @f() {
  call void @ignore(ptr byval([2 x i64]) @g)
  ret void
}
