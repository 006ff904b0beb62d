; RUN: assay compile %s --target aarch64 -S | FileCheck %s
; RUN: assay diff %s
; Vectors stay in NEON registers, whatever their length.

; CHECK-LABEL: add_words:
; CHECK-NEXT: add v0.4s, v0.4s, v1.4s
; CHECK-NEXT: ret
define <4 x i32> @add_words(<4 x i32> %x, <4 x i32> %y) {
  %sum = add <4 x i32> %x, %y
  ret <4 x i32> %sum
}

; CHECK-LABEL: two_registers:
; CHECK-COUNT-2: fmul v{{[0-9]+}}.2d
define <4 x double> @two_registers(<4 x double> %x, <4 x double> %y) {
  %product = fmul <4 x double> %x, %y
  ret <4 x double> %product
}

; CHECK-LABEL: three_lanes:
; CHECK: mul v{{[0-9]+}}.4s
define <3 x i32> @three_lanes(<3 x i32> %x, <3 x i32> %y) {
  %product = mul <3 x i32> %x, %y
  ret <3 x i32> %product
}

; CHECK-LABEL: choose_bytes:
; CHECK: cmhi
; CHECK-NEXT: {{bsl|bif|bit}}
define <16 x i8> @choose_bytes(<16 x i8> %x, <16 x i8> %y, <16 x i8> %z) {
  %above = icmp ugt <16 x i8> %x, %y
  %chosen = select <16 x i1> %above, <16 x i8> %y, <16 x i8> %z
  ret <16 x i8> %chosen
}

; CHECK-LABEL: interleave:
; CHECK-NEXT: zip1 v0.8h, v0.8h, v1.8h
define <8 x i16> @interleave(<8 x i16> %x, <8 x i16> %y) {
  %both = shufflevector <8 x i16> %x, <8 x i16> %y, <8 x i32> <i32 0, i32 8, i32 1, i32 9, i32 2, i32 10, i32 3, i32 11>
  ret <8 x i16> %both
}

; CHECK-LABEL: total:
; CHECK-NEXT: addv
define i32 @total(<4 x i32> %x) {
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %x)
  ret i32 %sum
}
