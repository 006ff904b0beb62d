; Questions to the optimizer, labels as values, and `inrange`. The form is that of aliasing.ll.
; RUN: expect_named_verdicts %s

@table = constant { [2 x ptr], [2 x ptr] } zeroinitializer

define i32 @right_constant_answered(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x) ;<
  %r = select i1 %known, i32 1, i32 2 ;<
  ret i32 %r ;<
;>ret i32 2
}

define i32 @wrong_constant_neither_answer(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x) ;<
  %r = select i1 %known, i32 1, i32 2 ;<
  ret i32 %r ;<
;>ret i32 3
}

define i1 @right_constant_kept(i32 %x) {
  %same = add i32 %x, 0 ;<
  %known = call i1 @llvm.is.constant.i32(i32 %same) ;<
;>%known = call i1 @llvm.is.constant.i32(i32 %x)
  ret i1 %known
}

define i64 @right_size_answered() {
  %cell = alloca [12 x i8]
  %p = getelementptr i8, ptr %cell, i64 4
  %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 false, i1 false) ;<
  ret i64 %size ;<
;>ret i64 8
}

define i64 @unrefuted_size_too_small() {
  %cell = alloca [12 x i8]
  %size = call i64 @llvm.objectsize.i64.p0(ptr %cell, i1 false, i1 false, i1 false) ;<
  ret i64 %size ;<
;>ret i64 8
}

define i32 @right_jump_made_direct(i1 %c) {
  %to = select i1 %c, ptr blockaddress(@right_jump_made_direct, %one), ptr blockaddress(@right_jump_made_direct, %two) ;<
  indirectbr ptr %to, [label %one, label %two] ;<
;>br i1 %c, label %one, label %two
one:
  ret i32 1
two:
  ret i32 2
}

define i32 @wrong_jump_swapped(i1 %c) {
  %to = select i1 %c, ptr blockaddress(@wrong_jump_swapped, %one), ptr blockaddress(@wrong_jump_swapped, %two) ;<
  indirectbr ptr %to, [label %one, label %two] ;<
;>br i1 %c, label %two, label %one
one:
  ret i32 1
two:
  ret i32 2
}

define void @right_inrange_dropped(ptr %p) {
  store ptr getelementptr inbounds inrange(0, 16) (i8, ptr @table, i64 16), ptr %p ;<
;>store ptr getelementptr inbounds (i8, ptr @table, i64 16), ptr %p
  ret void
}

define void @unrefuted_inrange_narrowed(ptr %p) {
  store ptr getelementptr inbounds inrange(0, 16) (i8, ptr @table, i64 16), ptr %p ;<
;>store ptr getelementptr inbounds inrange(0, 8) (i8, ptr @table, i64 16), ptr %p
  ret void
}
