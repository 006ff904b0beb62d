; A bundle without operands has nothing for a selector to look at.

define void @f() {
b0:
  call void @llvm.assume(i1 true) [ "cold"() ]
  ret void
}

declare void @llvm.assume(i1)
