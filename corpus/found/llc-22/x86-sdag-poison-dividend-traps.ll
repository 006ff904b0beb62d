; failure:  new-undefined on native: crashes: division error in @f+0x4
; blame:    the outside back end for x86_64, SelectionDAG, pass x86-isel; FastISel is right, GlobalISel is right
; cause:    wrong-code in x86_64-x86-isel: load, sdiv
; command:  assay diff FILE --backend 'llc-22 -mtriple=x86_64-linux-gnu -filetype=obj'
; input:    @f
;           %a0 = i32 1
;           %a1 = ptr object1
;           object1 = 4 bytes: ff ff ff ff
; expected: returns i32 poison
; actual:   crashes: division error in @f+0x4
; code:     f:
;               mov eax, dword ptr [rsi]
;               xor edx, edx
;               idiv edi
;               ret
; assay-replay: {"version":1,"kind":"new-undefined","engine":"native","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i32:1 arg=ptr:0#1 object=4,8,0 bytes=ffffffff"}

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(i32 %a0, ptr %a1) {
b0:
  %v0 = load i32, ptr %a1, align 8, !range !0
  %v1 = sdiv i32 %v0, %a0
  ret i32 %v1
}

!0 = !{i32 0, i32 536870912}
