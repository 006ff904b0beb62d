; failure:  wrong-value on aarch64: the result is i8 0 instead of i8 1
; blame:    the outside back end for aarch64, SelectionDAG, pass AArch64 Instruction Selection; FastISel fails too, GlobalISel is right
; cause:    wrong-code in aarch64-selectiondag: add, getelementptr, load, sext, store
; command:  assay diff FILE --backend 'llc-14 -mtriple=aarch64-linux-gnu -filetype=obj'
; input:    @f
;           %v1 = ptr object1+2
;           %v2 = i2 -2
;           object1 = 8 bytes: 13 00 04 05 00 01 0d 03
; expected: returns i8 1
; actual:   returns i8 0
; code:     f:
;               add w9, w1, #1
;               mov x8, x0
;               sbfx x9, x9, #0, #2
;               mov w0, wzr
;               strb wzr, [x8, x9]
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"aarch64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:2#1 arg=i2:2 object=8,8,0 bytes=1300040500010d03"}

target datalayout = "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"

define i8 @f(i8* %v1, i2 %v2) {
b1:
  %v4 = add i2 %v2, 1
  %v5 = sext i2 %v4 to i8
  %v6.0 = bitcast i8* %v1 to i8*
  %v6.typed = getelementptr i8, i8* %v6.0, i8 %v5
  %v6 = bitcast i8* %v6.typed to i8*
  %v8.0 = bitcast i8* %v6 to i8*
  store i8 0, i8* %v8.0, align 1
  %v10 = add i2 %v2, -1
  %v11 = sext i2 %v10 to i8
  %v12.0 = bitcast i8* %v1 to i8*
  %v12.typed = getelementptr i8, i8* %v12.0, i8 %v11
  %v12 = bitcast i8* %v12.typed to i8*
  %v14.0 = bitcast i8* %v12 to i8*
  %v14.typed = getelementptr i8, i8* %v14.0, i8 2
  %v14 = bitcast i8* %v14.typed to i8*
  %v15.0 = bitcast i8* %v14 to i8*
  %v15 = load i8, i8* %v15.0, align 1
  ret i8 %v15
}
