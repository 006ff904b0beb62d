; RUN: not assay diff %s --optimizer "opt-22 -S -passes=reg2mem" | FileCheck %s
; A poison lane must not be taken to spoil its neighbour in the same byte.
; CHECK: a poison lane that shares a byte of memory
define <2 x i2> @f() {
entry:
  %v = add nsw <2 x i2> <i2 -1, i2 -1>, <i2 0, i2 -2>
  br label %later
later:
  ret <2 x i2> %v
}
