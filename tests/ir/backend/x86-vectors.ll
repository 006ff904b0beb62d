; RUN: assay compile %s -O0 --target x86_64 -S --verify | FileCheck %s
; RUN: assay diff %s
; Vectors become SSE instructions, and are not taken apart into lanes.

; CHECK-LABEL: integers:
; CHECK: pmulld
; CHECK: paddd
; CHECK: psrad
; CHECK: pminsd
define <4 x i32> @integers(<4 x i32> %x, <4 x i32> %y) {
  %a = mul <4 x i32> %x, %y
  %b = add <4 x i32> %a, %y
  %c = ashr <4 x i32> %b, splat (i32 3)
  %d = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %c, <4 x i32> %x)
  ret <4 x i32> %d
}

; CHECK-LABEL: floats:
; CHECK: mulps
; CHECK: cmpltps
; CHECK: pblendvb
define <4 x float> @floats(<4 x float> %x, <4 x float> %y) {
  %a = fmul <4 x float> %x, %y
  %less = fcmp olt <4 x float> %x, %y
  %b = select <4 x i1> %less, <4 x float> %a, <4 x float> %y
  ret <4 x float> %b
}

; CHECK-LABEL: widened:
; CHECK: pmovzxbd xmm0, dword ptr [rdi]
; CHECK-NEXT: ret
define <4 x i32> @widened(ptr %p) {
  %bytes = load <4 x i8>, ptr %p, align 1
  %words = zext <4 x i8> %bytes to <4 x i32>
  ret <4 x i32> %words
}

; CHECK-LABEL: widened_signed:
; CHECK: pmovsxwq xmm0, xmm0
define <2 x i64> @widened_signed(<8 x i16> %x) {
  %low = shufflevector <8 x i16> %x, <8 x i16> poison, <2 x i32> <i32 0, i32 1>
  %wide = sext <2 x i16> %low to <2 x i64>
  ret <2 x i64> %wide
}

; CHECK-LABEL: narrowed:
; CHECK: pshufb
; CHECK-NOT: pack
; CHECK: ret
define void @narrowed(ptr %p, <4 x i32> %x) {
  %bytes = trunc <4 x i32> %x to <4 x i8>
  store <4 x i8> %bytes, ptr %p, align 1
  ret void
}

; CHECK-LABEL: reversed:
; CHECK-NEXT: pshufd xmm0, xmm0, 0x1b
define <4 x i32> @reversed(<4 x i32> %x) {
  %y = shufflevector <4 x i32> %x, <4 x i32> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x i32> %y
}

; CHECK-LABEL: summed:
; CHECK: paddd
; CHECK: movd eax
define i32 @summed(<4 x i32> %x) {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
  ret i32 %sum
}
