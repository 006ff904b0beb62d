; The intrinsics that the generator never writes, on every engine.
; RUN: for engine in interp native x86_64 aarch64; do assay run %s --engine $engine || exit; done
; RUN: for engine in native x86_64 aarch64; do assay run %s -O0 --engine $engine || exit; done

@seven = internal constant i8 7
@nine = internal constant i8 9
@offsets = internal constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @seven to i64), i64 ptrtoint (ptr @offsets to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @nine to i64), i64 ptrtoint (ptr @offsets to i64)) to i32)]

define i32 @look_up(i32 %offset) noinline {
  %address = call ptr @llvm.load.relative.i32(ptr @offsets, i32 %offset)
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i32
  ret i32 %wide
}

define i32 @power(double %base, i32 %exponent) noinline {
  %result = call double @llvm.powi.f64.i32(double %base, i32 %exponent)
  %whole = fptosi double %result to i32
  ret i32 %whole
}

define i32 @power_of_lane(float %base, i32 %exponent) noinline {
  %bases = insertelement <2 x float> splat (float 3.0), float %base, i32 1
  %results = call <2 x float> @llvm.powi.v2f32.i32(<2 x float> %bases, i32 %exponent)
  %result = extractelement <2 x float> %results, i32 1
  %whole = fptosi float %result to i32
  ret i32 %whole
}

define void @expect(i32 %actual, i32 %expected) {
  %same = icmp eq i32 %actual, %expected
  br i1 %same, label %right, label %wrong
wrong:
  call void @exit(i32 1)
  unreachable
right:
  ret void
}

define i32 @main() {
  %first = call i32 @look_up(i32 0)
  call void @expect(i32 %first, i32 7)
  %second = call i32 @look_up(i32 4)
  call void @expect(i32 %second, i32 9)
  %odd = call i32 @power(double -2.0, i32 5)
  call void @expect(i32 %odd, i32 -32)
  %inverse = call i32 @power_of_lane(float 0.25, i32 -2)
  call void @expect(i32 %inverse, i32 16)
  ret i32 0
}

declare ptr @llvm.load.relative.i32(ptr, i32)
declare double @llvm.powi.f64.i32(double, i32)
declare <2 x float> @llvm.powi.v2f32.i32(<2 x float>, i32)
declare void @exit(i32)
