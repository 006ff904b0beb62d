; Each function is validated against itself with the marked change: `;>` lines are the target's,
; and lines that end in `;<` the source's.
; RUN: sed '/;<$/d; s/^;>//' %s >target.ll
; RUN: exits 1 assay validate %s target.ll --timeout 60 --json >out
; RUN: jq -r '.name + " " + .verdict' out | tee /dev/stderr | exits 1 grep -vE '^(right.* proved|wrong.* refuted|doubtful.* unknown|unrefuted.* (proved|unknown))$'
; RUN: exits 1 grep crashed out

@counter = global i32 0
@hidden = internal global i32 0
@table = constant [4 x i8] c"\00\01\04\09"

declare void @unknown(ptr)
declare i32 @pure(i32) memory(none) willreturn nounwind
declare void @llvm.experimental.guard(i1, ...)

define i32 @right_forward(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v ;<
;>ret i32 1
}

define i32 @wrong_forward(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i8 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v ;<
;>ret i32 1
}

define i8 @right_mixed_sizes(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %q ;<
;>%s = lshr i32 %x, 8
;>%v = trunc i32 %s to i8
  ret i8 %v
}

define i32 @right_hidden_global(ptr %p) {
  store i32 1, ptr @hidden
  store i32 2, ptr %p
  %v = load i32, ptr @hidden
  ret i32 %v ;<
;>ret i32 1
}

define i8 @right_table(i2 %i) {
  %x = zext i2 %i to i8
  %p = getelementptr i8, ptr @table, i8 %x ;<
  %v = load i8, ptr %p ;<
;>%v = mul i8 %x, %x
  ret i8 %v
}

define void @wrong_volatile(ptr %p) {
  store volatile i32 1, ptr %p ;<
  store volatile i32 1, ptr %p
  ret void
}

define i32 @wrong_across_call() {
  store i32 1, ptr @counter
  call void @unknown(ptr null)
  %v = load i32, ptr @counter
  ret i32 %v ;<
;>ret i32 1
}

define i32 @right_local_across_call() {
  %a = alloca i32 ;<
  store i32 1, ptr %a ;<
  call void @unknown(ptr null)
  %v = load i32, ptr %a ;<
  ret i32 %v ;<
;>ret i32 1
}

define i32 @right_pure_call(i32 %x) {
  %a = call i32 @pure(i32 %x)
  %b = call i32 @pure(i32 %x) ;<
  %r = sub i32 %a, %b ;<
  ret i32 %r ;<
;>ret i32 0
}

define i32 @wrong_hoisted_division(i32 %x) {
;>%q = udiv i32 7, %x
  call void @unknown(ptr null)
  %q = udiv i32 7, %x ;<
  ret i32 %q
}

define i32 @right_callee(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define i32 @right_inlined(i32 %x) {
  %r = call i32 @right_callee(i32 %x) ;<
;>%r = sub i32 %x, -1
  ret i32 %r
}

define i8 @wrong_freeze_dropped(i8 %x) {
  %f = freeze i8 %x
  ret i8 %f ;<
;>ret i8 %x
}

define i8 @right_undef(i8 noundef %x, i1 %c) {
  %r = select i1 %c, i8 undef, i8 %x
  ret i8 %r ;<
;>ret i8 %x
}

define i8 @wrong_range(i8 %x) { ;<
;>define range(i8 0, -1) i8 @wrong_range(i8 %x) {
  ret i8 %x
}

define i64 @right_address_difference(ptr %p, i64 %n) {
  %q = getelementptr i32, ptr %p, i64 %n
  %a = ptrtoint ptr %q to i64
  %b = ptrtoint ptr %p to i64
  %r = sub i64 %a, %b ;<
;>%r = shl i64 %n, 2
  ret i64 %r
}

define i8 @right_lanes(<4 x i8> %v) {
  %s = shufflevector <4 x i8> %v, <4 x i8> poison, <4 x i32> <i32 3, i32 0, i32 1, i32 2>
  %r = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %s) ;<
;>%r = call i8 @llvm.vector.reduce.add.v4i8(<4 x i8> %v)
  ret i8 %r
}

define float @wrong_zero_sign(float %x) {
  %r = fadd float %x, 0.0 ;<
;>%r = fadd float %x, -0.0
  ret float %r
}

define i32 @right_guard(i32 %x) {
  %small = icmp ult i32 %x, 10
  call void (i1, ...) @llvm.experimental.guard(i1 %small) [ "deopt"(i32 1, i32 %x) ]
  %r = and i32 %x, 15
  ret i32 %r ;<
;>ret i32 %x
}

define i32 @wrong_snapshot(i32 %x, i32 %y) {
  %small = icmp ult i32 %x, 10
  call void (i1, ...) @llvm.experimental.guard(i1 %small) [ "deopt"(i32 1, i32 %x) ] ;<
;>call void (i1, ...) @llvm.experimental.guard(i1 %small) [ "deopt"(i32 1, i32 %y) ]
  ret i32 %x
}

define i32 @wrong_metadata(ptr %p) {
  %v = load i32, ptr %p ;<
;>%v = load i32, ptr %p, !invariant.load !{}
  store i32 0, ptr %p
  ret i32 %v
}

; The callee cannot reach a noalias argument that it is not given.
define i32 @unrefuted_noalias_across_call(ptr noalias %p) {
  %before = load i32, ptr %p
  call void @unknown(ptr null)
  %after = load i32, ptr %p ;<
;>%after = add i32 %before, 0
  ret i32 %after
}

declare double @pow(double, double) memory(none) willreturn nounwind
declare double @log(double) memory(none) willreturn nounwind

define double @unrefuted_call_with_many_inputs(double %x, double %y) {
  %p = call fast double @pow(double %x, double %y) ;<
  %r = call fast double @log(double %p) ;<
;>%l = call fast double @log(double %x)
;>%r = fmul fast double %y, %l
  ret double %r
}

define void @right_nounwind_passed_down() nounwind {
  call void @unknown(ptr null) ;<
;>call void @unknown(ptr null) nounwind
  ret void
}

define void @wrong_nounwind_invented() {
  call void @unknown(ptr null) ;<
;>call void @unknown(ptr null) nounwind
  ret void
}

define i32 @doubtful_metadata_beside_types(ptr %p) {
  %u = load i32, ptr %p, !tbaa !0
  %v = load i32, ptr %p ;<
;>%v = load i32, ptr %p, !invariant.load !{}
  store i32 0, ptr %p
  ret i32 %v
}

!0 = !{}

declare i8 @llvm.vector.reduce.add.v4i8(<4 x i8>)

declare void @borrow(ptr captures(none))
declare void @borrow_only(ptr captures(none)) memory(argmem: readwrite)

define i8 @wrong_forward_past_captured_local() {
  %a = alloca i8
  call void @unknown(ptr %a)
  store i8 1, ptr %a
  call void @unknown(ptr null)
  %v = load i8, ptr %a
  ret i8 %v ;<
;>ret i8 1
}

define void @wrong_dead_store_to_captured_local() {
  %a = alloca i8
  call void @unknown(ptr %a)
  store i8 1, ptr %a ;<
  call void @unknown(ptr null)
  ret void
}

define i8 @unrefuted_forward_past_tail_call() {
  %a = alloca i8
  call void @unknown(ptr %a)
  store i8 1, ptr %a
  tail call void @unknown(ptr null)
  %v = load i8, ptr %a
  ret i8 %v ;<
;>ret i8 1
}

define i8 @right_forward_past_lent_local() {
  %a = alloca i8
  call void @borrow(ptr %a)
  call void @borrow_only(ptr %a)
  store i8 1, ptr %a ;<
  call void @unknown(ptr null) ;<
;>tail call void @unknown(ptr null)
  %v = load i8, ptr %a
  ret i8 %v ;<
;>ret i8 1
}

define i8 @wrong_forward_past_borrower(i1 %c) {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %b
  call void @borrow(ptr %p)
  %v = load i8, ptr %a
  ret i8 %v ;<
;>ret i8 1
}

define void @wrong_dead_store_before_borrower() {
  %a = alloca i8
  store i8 1, ptr %a ;<
  call void @borrow_only(ptr %a)
  ret void
}

define void @doubtful_tail_call_of_borrower() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @borrow(ptr %a) ;<
;>tail call void @borrow(ptr %a)
  ret void
}

define void @doubtful_lent_after_its_lifetime() {
  %a = alloca i8
;>call void @llvm.lifetime.end.p0(ptr %a)
  call void @borrow(ptr %a)
  ret void
}

; The round trip changes the pointer's object only if it has strayed into another.
define i8 @unrefuted_round_trip_of_stray_pointer(ptr %p, ptr %q) {
  store i8 1, ptr %q
  %n = ptrtoint ptr %p to i64
  %r = inttoptr i64 %n to ptr
  %v = load i8, ptr %r ;<
;>%v = load i8, ptr %p
  ret i8 %v
}

declare void @stop() noreturn ;<
;>declare void @stop()

define i32 @right_noreturn_forgotten() {
  call void @stop()
  ret i32 0
}

define void @right_memory_inferred_around_a_device(ptr noundef %p) { ;<
;>define void @right_memory_inferred_around_a_device(ptr noundef %p) memory(argmem: readwrite, inaccessiblemem: readwrite) {
  store volatile i8 1, ptr %p
  ret void
}

declare i64 @random() noreturn

define i64 @right_after_a_library_call_declared_noreturn() {
  %r = call i64 @random()
  ret i64 1 ;<
;>ret i64 2
}

declare i32 @reader(i32) memory(read) ;<
;>declare i32 @reader(i32)

define i32 @right_memory_attribute_forgotten(i32 noundef %x) {
  %r = call i32 @reader(i32 %x)
  ret i32 %r
}

%Apple = type { i32 }
%Pear = type { i32 }

define internal i32 @right_peel(%Apple %fruit) {
  %core = extractvalue %Apple %fruit, 0
  ret i32 %core
}

define i32 @wrong_call_with_a_like_structure(i32 noundef %x) {
  %fruit = insertvalue %Pear poison, i32 %x, 0
  %r = call i32 @right_peel(%Pear %fruit)
  ret i32 %r ;<
;>ret i32 7
}

declare i32 @harmless(i32) speculatable

define void @unrefuted_speculated_call(i1 noundef %c) {
;>%early = call i32 @harmless(i32 1)
  br i1 %c, label %then, label %done
then:
  %late = call i32 @harmless(i32 1) ;<
  br label %done
done:
  ret void
}

declare <4 x i8> @as_bytes(<2 x i16> returned)

define <4 x i8> @unrefuted_returned_in_another_type() {
  %r = call <4 x i8> @as_bytes(<2 x i16> zeroinitializer)
  ret <4 x i8> %r ;<
;>ret <4 x i8> zeroinitializer
}

declare <2 x ptr> @llvm.ptrmask.v2p0.v2i64(<2 x ptr>, <2 x i64>)

define <2 x ptr> @right_vector_of_pointers_masked(<2 x ptr> noundef %p) {
  %r = call <2 x ptr> @llvm.ptrmask.v2p0.v2i64(<2 x ptr> %p, <2 x i64> splat (i64 -2))
;>%unused = add i8 0, 0
  ret <2 x ptr> %r
}
