; The call reads nothing, but its argument is alive only inside the loop.
declare i64 @pure(ptr dereferenceable(8)) willreturn nounwind memory(none)

define i64 @f(i8 %count) {
entry:
  %slot = alloca i64
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.lifetime.start.p0(ptr %slot)
  %result = call i64 @pure(ptr dereferenceable(8) %slot)
  call void @llvm.lifetime.end.p0(ptr %slot)
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret i64 %result
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
