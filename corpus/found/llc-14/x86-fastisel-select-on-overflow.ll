; failure:  wrong-value on native: the result is i32 1 instead of i32 0
; blame:    the outside back end for x86_64, FastISel; SelectionDAG is right, GlobalISel cannot compile it
; cause:    wrong-code in x86_64-fastisel: extractvalue, llvm.umul.with.overflow, select
; command:  assay diff FILE --backend 'llc-14 -mtriple=x86_64-linux-gnu -O0 -filetype=obj'
; input:    @f
; expected: returns i32 0
; actual:   returns i32 1
; code:     f:
;               mov ecx, 0xffffffff
;               mov eax, ecx
;               mul ecx
;               seto al
;               mov eax, 1
;               xor ecx, ecx
;               cmovo eax, ecx
;               ret
; assay-replay: {"version":1,"kind":"wrong-value","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f() {
b0:
  %v0 = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 -1, i32 -1)
  %v1 = extractvalue { i32, i1 } %v0, 1
  %v2 = select i1 %v1, i32 0, i32 1
  ret i32 %v2
}

declare { i32, i1 } @llvm.umul.with.overflow.i32(i32, i32)
