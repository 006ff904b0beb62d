; Masked accesses, permutations and wide integers. `;>` lines are the target's, and lines that end in
; `;<` the source's.
; RUN: expect_named_verdicts %s
; RUN: assay diff %s
; RUN: assay opt -O0 %s | llvm-as-22 -o /dev/null
; RUN: sed -n '/^define void @right_old_form/,/^}/p' %s >old.ll && assay diff old.ll --optimizer 'opt-19 -S -O1'

define <2 x i32> @right_masked_load_is_a_select(ptr dereferenceable(8) %p, <2 x i1> %on, <2 x i32> %else) {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 1 %p, <2 x i1> %on, <2 x i32> %else) ;<
;> %all = load <2 x i32>, ptr %p, align 1
;> %r = select <2 x i1> %on, <2 x i32> %all, <2 x i32> %else
  ret <2 x i32> %r
}

define <2 x i32> @wrong_reads_lanes_that_are_off(ptr %p, <2 x i1> %on, <2 x i32> %else) {
  %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 1 %p, <2 x i1> %on, <2 x i32> %else) ;<
;> %all = load <2 x i32>, ptr %p, align 1
;> %r = select <2 x i1> %on, <2 x i32> %all, <2 x i32> %else
  ret <2 x i32> %r
}

define void @right_old_form(ptr %p, <2 x i16> %x) {
  call void @llvm.masked.store.v2i16.p0(<2 x i16> %x, ptr %p, i32 4, <2 x i1> <i1 false, i1 true>) ;<
;> %q = getelementptr i8, ptr %p, i64 2
;> %y = extractelement <2 x i16> %x, i32 1
;> store i16 %y, ptr %q, align 2
  ret void
}

define void @wrong_alignment(ptr %p, <2 x i16> %x, <2 x i1> %on) {
  call void @llvm.masked.store.v2i16.p0(<2 x i16> %x, ptr align 2 %p, <2 x i1> %on) ;<
;> call void @llvm.masked.store.v2i16.p0(<2 x i16> %x, ptr align 4 %p, <2 x i1> %on)
  ret void
}

define void @wrong_scatter_order(<2 x ptr> %p, <2 x i8> %x) {
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> %x, <2 x ptr> %p, <2 x i1> splat (i1 true)) ;<
;> %q = call <2 x ptr> @llvm.vector.reverse.v2p0(<2 x ptr> %p)
;> %y = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %x)
;> call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> %y, <2 x ptr> %q, <2 x i1> splat (i1 true))
  ret void
}

define <2 x i8> @right_gather_of_neighbours(ptr noundef %p, <2 x i1> %on) {
  %each = getelementptr i8, ptr %p, <2 x i64> <i64 0, i64 1> ;<
  %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> %each, <2 x i1> %on, <2 x i8> zeroinitializer) ;<
;> %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %on, <2 x i8> zeroinitializer)
  ret <2 x i8> %r
}

define <2 x i8> @wrong_expansion_skips(ptr %p, <2 x i1> %on) {
  %r = call <2 x i8> @llvm.masked.expandload.v2i8(ptr %p, <2 x i1> %on, <2 x i8> zeroinitializer) ;<
;> %r = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, <2 x i1> %on, <2 x i8> zeroinitializer)
  ret <2 x i8> %r
}

define <2 x i8> @right_part_of_a_vector(<4 x i8> %x, <2 x i8> %y) {
  %z = call <4 x i8> @llvm.vector.insert.v4i8.v2i8(<4 x i8> %x, <2 x i8> %y, i64 0) ;<
  %r = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %z, i64 2) ;<
;> %r = shufflevector <4 x i8> %x, <4 x i8> poison, <2 x i32> <i32 2, i32 3>
  ret <2 x i8> %r
}

define i32 @right_sign_bits(<4 x float> noundef %x) {
  %r = call i32 @llvm.x86.sse.movmsk.ps(<4 x float> %x) ;<
;> %bits = bitcast <4 x float> %x to <4 x i32>
;> %signs = icmp slt <4 x i32> %bits, zeroinitializer
;> %mask = bitcast <4 x i1> %signs to i4
;> %r = zext i4 %mask to i32
  ret i32 %r
}

define i1000 @right_wide(i1000 %x) {
  %r = mul i1000 %x, -8 ;<
;> %y = shl i1000 %x, 3
;> %r = sub i1000 0, %y
  ret i1000 %r
}

define i1024 @wrong_wide(i1024 %x) {
  %r = ashr i1024 %x, 1000 ;<
;> %r = lshr i1024 %x, 1000
  ret i1024 %r
}

define i8 @right_markers(ptr %p) {
  %start = call ptr @llvm.invariant.start.p0(i64 1, ptr %p)
  call void @llvm.sideeffect()
  %x = load i8, ptr %p
  call void @llvm.invariant.end.p0(ptr %start, i64 1, ptr %p)
  %r = mul i8 %x, 2 ;<
;> %r = shl i8 %x, 1
  ret i8 %r
}

define void @right_lanes_are_argument_memory(<2 x ptr> %p, <2 x i8> %x) ;<
;> define void @right_lanes_are_argument_memory(<2 x ptr> %p, <2 x i8> %x) memory(argmem: write)
{
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> %x, <2 x ptr> align 1 %p, <2 x i1> splat (i1 true))
  ret void
}

define void @wrong_stores_lanes_that_are_off(ptr dereferenceable(2) %p, <2 x i8> %x, <2 x i1> %on) {
  store <2 x i8> zeroinitializer, ptr %p, align 1
  call void @llvm.masked.store.v2i8.p0(<2 x i8> %x, ptr align 1 %p, <2 x i1> %on) ;<
;> store <2 x i8> %x, ptr %p, align 1
  ret void
}

define void @right_masked_store_is_a_select(ptr %p, <2 x i8> %x, <2 x i1> %on) {
  store <2 x i8> zeroinitializer, ptr %p, align 1
  call void @llvm.masked.store.v2i8.p0(<2 x i8> %x, ptr align 1 %p, <2 x i1> %on) ;<
;> %kept = select <2 x i1> %on, <2 x i8> %x, <2 x i8> zeroinitializer
;> store <2 x i8> %kept, ptr %p, align 1
  ret void
}

define void @wrong_mask_computed_from_undef(ptr noundef dereferenceable(1) %p) {
  %old = load <1 x i8>, ptr %p
;>%mask = icmp eq <1 x i8> undef, splat (i8 77)
;>%new = call <1 x i8> @llvm.masked.load.v1i8.p0(ptr %p, <1 x i1> %mask, <1 x i8> %old)
  ret void
}
