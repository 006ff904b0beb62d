; failure:  wrong-value on native: memory at object1 holds 07 02 ff 00 00 81 02 80 instead of 00 02 ff 00 54 81 02 80
; blame:    the outside back end for x86_64, SelectionDAG, pass x86-isel; FastISel is right, GlobalISel is right
; cause:    wrong-code in x86_64-x86-isel: add, getelementptr, sext, store
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = ptr object1+2
;           %a1 = i2 -1
;           object1 = 8 bytes: 07 02 ff 01 54 81 02 80
; expected: returns ptr object1
; actual:   returns ptr object1
; code:     f:
;               lea eax, [rsi + 2]
;               movzx eax, al
;               shl rax, 0x3e
;               sar rax, 0x3e
;               mov word ptr [rdi + rax], 0
;               dec sil
;               movzx eax, sil
;               shl rax, 0x3e
;               sar rax, 0x3e
;               add rax, rdi
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:2#1 arg=i2:3 object=8,40,0 bytes=0702ff0154810280"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f(ptr %a0, i2 %a1) {
b0:
  %v0 = add i2 %a1, -2
  %v1 = sext i2 %v0 to i8
  %v2 = getelementptr i8, ptr %a0, i8 %v1
  store i8 0, ptr %v2, align 1
  %v3 = add i2 %a1, -1
  %v4 = sext i2 %v3 to i8
  %v5 = getelementptr i8, ptr %a0, i8 %v4
  store i8 0, ptr %v5, align 1
  ret ptr %v5
}
