; RUN: assay diff %s
; RUN: assay compile %s -O1 --target x86_64 -S --verify | FileCheck %s
; A snapshot with more values than there are registers: some come from spill slots, the last from
; a constant.

declare void @llvm.experimental.guard(i1, ...)

; CHECK: call assay_side_exit
define i64 @crowded(i64 %v0, double %d, i1 %stay) {
  %v1 = or i64 %v0, 3
  %v2 = mul i64 %v1, %v0
  %v3 = mul i64 %v2, %v1
  %v4 = mul i64 %v3, %v1
  %v5 = mul i64 %v4, %v2
  %v6 = mul i64 %v5, %v2
  %v7 = mul i64 %v6, %v3
  %v8 = mul i64 %v7, %v3
  %v9 = mul i64 %v8, %v4
  %v10 = mul i64 %v9, %v4
  %v11 = mul i64 %v10, %v5
  %v12 = mul i64 %v11, %v5
  %v13 = mul i64 %v12, %v6
  %v14 = mul i64 %v13, %v6
  %v15 = mul i64 %v14, %v7
  %v16 = mul i64 %v15, %v7
  %v17 = mul i64 %v16, %v8
  %v18 = mul i64 %v17, %v8
  %v19 = mul i64 %v18, %v9
  %v20 = mul i64 %v19, %v9
  call void (i1, ...) @llvm.experimental.guard(i1 %stay) ["deopt"(
    i64 %v0, i64 %v1, i64 %v2, i64 %v3, i64 %v4, i64 %v5, i64 %v6, i64 %v7,
    i64 %v8, i64 %v9, i64 %v10, i64 %v11, i64 %v12, i64 %v13, i64 %v14, i64 %v15,
    i64 %v16, i64 %v17, i64 %v18, i64 %v19, i64 %v20, double %d, i8 -3)]
  %s0 = add i64 %v0, 1
  %s1 = xor i64 %s0, %v20
  %s2 = xor i64 %s1, %v19
  %s3 = xor i64 %s2, %v18
  %s4 = xor i64 %s3, %v17
  %s5 = xor i64 %s4, %v16
  %s6 = xor i64 %s5, %v15
  %s7 = xor i64 %s6, %v14
  %s8 = xor i64 %s7, %v13
  %s9 = xor i64 %s8, %v12
  %s10 = xor i64 %s9, %v11
  %s11 = xor i64 %s10, %v10
  %s12 = xor i64 %s11, %v9
  %s13 = xor i64 %s12, %v8
  %s14 = xor i64 %s13, %v7
  %s15 = xor i64 %s14, %v6
  %s16 = xor i64 %s15, %v5
  %s17 = xor i64 %s16, %v4
  %s18 = xor i64 %s17, %v3
  %s19 = xor i64 %s18, %v2
  %s20 = xor i64 %s19, %v1
  ret i64 %s20
}
