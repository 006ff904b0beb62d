; Closing a loop for copying must not give a lifetime marker a phi.

define void @f(i1 %a0) {
b0:
  br label %b1

b1:
  %v0 = alloca [16 x i8], align 16
  br i1 %a0, label %b2, label %b1

b2:
  call void @llvm.lifetime.start.p0(ptr %v0)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
