; The other float formats, signalling NaNs and denormal modes. `;>` lines are the target's, and lines
; that end in `;<` the source's.
; RUN: sed '/;<$/d; s/^;>//' %s >target.ll
; RUN: exits 1 assay validate %s target.ll --timeout 60 --json >out
; RUN: jq -r '.name + " " + .verdict' out | tee /dev/stderr | exits 1 grep -vE '^(right.* proved|wrong.* refuted|unrefuted.* (proved|unknown))$'
; RUN: assay opt -O0 %s | tee printed.ll | FileCheck %s
; RUN: llvm-as-22 printed.ll -o /dev/null

; CHECK: { half 0xH3E00, bfloat 0xR3FC0, x86_fp80 0xK3FFFC000000000000000, fp128 0xL00000000000000013FFF800000000000 }
@literals = global { half, bfloat, x86_fp80, fp128 } { half 1.5, bfloat 0xR3FC0, x86_fp80 0xK3FFFC000000000000000, fp128 0xL00000000000000013FFF800000000000 }

define half @right_half_through_float(half noundef %x) {
  %wide = fpext half %x to float ;<
  %twice = fmul float %wide, 2.0 ;<
  %r = fptrunc float %twice to half ;<
;> %r = fadd half %x, %x
  ret half %r
}

define i16 @wrong_half_holds_any_short(i16 noundef %x) {
  %real = sitofp i16 %x to half ;<
  %r = fptosi half %real to i16 ;<
;> %r = add i16 %x, 0
  ret i16 %r
}

define i8 @right_bfloat_holds_any_byte(i8 %x) {
  %real = uitofp i8 %x to bfloat ;<
  %r = fptoui bfloat %real to i8 ;<
;> %r = add i8 %x, 0
  ret i8 %r
}

define float @wrong_bfloat_truncates(float %x) {
  %short = fptrunc nnan float %x to bfloat ;<
  %r = fpext bfloat %short to float ;<
;> %bits = bitcast float %x to i32
;> %high = and i32 %bits, -65536
;> %r = bitcast i32 %high to float
  ret float %r
}

define bfloat @right_bfloat_tie_to_even() {
  %r = fadd bfloat 0xR3F81, 0xR3B80 ;<
;> %r = bitcast i16 u0x3F82 to bfloat
  ret bfloat %r
}

; Rounding first to 113 bits would make a tie of it.
define x86_fp80 @wrong_x87_rounds_twice() {
  %r = fadd x86_fp80 0xK3FFF8000000000000000, 0xK3FBF8000000000000001 ;<
;> %r = fadd x86_fp80 0xK3FFF8000000000000000, 0xK00000000000000000000
  ret x86_fp80 %r
}

define i1 @right_x87_compares_as_double(double %x, double %y) {
  %a = fpext double %x to x86_fp80 ;<
  %r = fcmp olt x86_fp80 %a, 0xK3FFF8000000000000000 ;<
;> %r = fcmp olt double %x, 1.0
  ret i1 %r
}

define x86_fp80 @right_x87_negation(x86_fp80 %x, x86_fp80 %y) {
  %minus = fneg x86_fp80 %y ;<
  %r = fadd nnan x86_fp80 %x, %minus ;<
;> %r = fsub nnan x86_fp80 %x, %y
  ret x86_fp80 %r
}

define fp128 @right_quad_commutes(fp128 %x, fp128 %y) {
  %r = fmul fp128 %x, %y ;<
;> %r = fmul fp128 %y, %x
  ret fp128 %r
}

define fp128 @wrong_quad_through_double(fp128 %x) {
  %r = call fp128 @llvm.fabs.f128(fp128 %x) ;<
;> %short = fptrunc fp128 %x to double
;> %size = call double @llvm.fabs.f64(double %short)
;> %r = fpext double %size to fp128
  ret fp128 %r
}

define i1 @wrong_no_nan_signals(half %x) {
  %r = call i1 @llvm.is.fpclass.f16(half %x, i32 2) ;<
;> %r = fcmp uno half %x, %x
  ret i1 %r
}

define i1 @right_subnormals_are_zero(float %x) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq float %x, 0.0 ;<
;> %r = call i1 @llvm.is.fpclass.f32(float %x, i32 240)
  ret i1 %r
}

define i1 @wrong_subnormals_are_not_zero(float %x) "denormal-fp-math-f32"="positive-zero" {
  %r = fcmp oeq float %x, 0.0 ;<
;> %r = call i1 @llvm.is.fpclass.f32(float %x, i32 96)
  ret i1 %r
}

define i1 @right_mode_of_another_type(double %x) "denormal-fp-math-f32"="positive-zero" {
  %r = fcmp oeq double %x, 0.0 ;<
;> %r = call i1 @llvm.is.fpclass.f64(double %x, i32 96)
  ret i1 %r
}

define float @unrefuted_flushing_dropped(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 1.0 ;<
;> %r = bitcast float %x to float
  ret float %r
}

declare float @llvm.canonicalize.f32(float)

define float @unrefuted_canonical_result_is_flushed(float %x) "denormal-fp-math"="preserve-sign,ieee" {
  %r = call float @llvm.canonicalize.f32(float %x) ;<
;> %r = call nofpclass(sub) float @llvm.canonicalize.f32(float %x)
  ret float %r
}

declare nofpclass(nan) float @sum_of_lanes(<2 x float>)

define float @wrong_nnan_on_a_call_with_a_vector(<2 x float> noundef %v) {
  %r = call float @sum_of_lanes(<2 x float> %v) ;<
;> %r = call nnan float @sum_of_lanes(<2 x float> %v)
  ret float %r
}

define float @unrefuted_poison_argument_refined_against_a_flag() {
  %r = call nnan float @sum_of_lanes(<2 x float> <float 1.0, float poison>) ;<
;>%r = call nnan float @sum_of_lanes(<2 x float> <float 1.0, float 0x7FF8000000000000>)
  ret float %r
}

define double @unrefuted_sum_reordered_under_a_hint() {
entry:
  br label %loop
loop:
  %i = phi i8 [0, %entry], [%j, %loop]
  %sum = phi double [0.0, %entry], [%next, %loop]
  %next = fadd double %sum, 1.15
  %j = add i8 %i, 1
  %more = icmp ult i8 %j, 19
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret double %next ;<
;>ret double 21.85
}

define float @wrong_sum_after_a_loop_with_a_hint(float noundef %x) {
entry:
  br label %loop
loop:
  br i1 false, label %loop, label %done, !llvm.loop !0
done:
  %r = fadd float %x, 1.0 ;<
;>%r = fsub float %x, 1.0
  ret float %r
}

define float @wrong_canonical_subnormal() "denormal-fp-math"="preserve-sign,ieee" {
  %r = call float @llvm.canonicalize.f32(float 0x36A0000000000000)
  ret float %r ;<
;>ret float 42.0
}

declare float @powf(float, float)
declare float @sqrtf(float)

define void @unrefuted_errno_after_broken_flags() {
  %r = call ninf float @powf(float 0xFFF0000000000000, float 0.5) ;<
;>%r = call ninf float @sqrtf(float 0xFFF0000000000000)
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
