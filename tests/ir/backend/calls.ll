; RUN: assay compile %s -O1 --target x86_64 -S --verify | FileCheck %s -DJUMP=jmp -DCALL=call
; RUN: assay compile %s -O1 --target aarch64 -S --verify | FileCheck %s -DJUMP=b -DCALL=bl
; Tail calls, and frames that are built only on the paths that need them.

declare i32 @next(i32)
declare signext i8 @narrow(i32)
declare i32 @reads(ptr)
declare i32 @many(i32, i32, i32, i32, i32, i32, i32, i32, i32)
declare i32 @setjmp(ptr) returns_twice

; CHECK-LABEL: tail:
; CHECK-NOT: sp
; CHECK: [[JUMP]] next
define i32 @tail(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %done, label %more
more:
  %y = call i32 @next(i32 %x)
  br label %done
done:
  %result = phi i32 [ 3, %entry ], [ %y, %more ]
  ret i32 %result
}

; CHECK-LABEL: indirect:
; CHECK: {{jmp r11|br x9}}
define i32 @indirect(ptr %callee, i32 %x) {
  %y = call i32 %callee(ptr %callee, i32 %x)
  ret i32 %y
}

; CHECK-LABEL: lends_its_frame:
; CHECK: [[CALL]] reads
define i32 @lends_its_frame(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = call i32 @reads(ptr %slot)
  ret i32 %y
}

; CHECK-LABEL: needs_the_stack:
; CHECK: [[CALL]] many
define i32 @needs_the_stack(i32 %x) {
  %y = call i32 @many(i32 %x, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8)
  ret i32 %y
}

; CHECK-LABEL: extends_otherwise:
; CHECK: [[CALL]] narrow
define zeroext i8 @extends_otherwise(i32 %x) {
  %y = call signext i8 @narrow(i32 %x)
  ret i8 %y
}

; CHECK-LABEL: may_be_resumed:
; CHECK: [[CALL]] next
define i32 @may_be_resumed(ptr %buffer) {
  %x = call i32 @setjmp(ptr %buffer)
  %y = call i32 @next(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: early_return:
; CHECK-NOT: {{push|sp}}
; CHECK: {{je|jne|cbz|cbnz}}
; CHECK: [[CALL]] next
define i32 @early_return(i32 %x) {
entry:
  %none = icmp eq i32 %x, 0
  br i1 %none, label %done, label %more
more:
  %y = call i32 @next(i32 %x)
  %sum = add i32 %x, %y
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ %sum, %more ]
  ret i32 %result
}
