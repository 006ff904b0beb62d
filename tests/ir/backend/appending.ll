; RUN: not assay compile %s -o /dev/null 2>&1 | FileCheck %s
; CHECK: @table is unsupported: appending linkage

@table = appending constant [1 x i8] c"a"

define i8 @first() {
  %byte = load volatile i8, ptr @table
  ret i8 %byte
}
