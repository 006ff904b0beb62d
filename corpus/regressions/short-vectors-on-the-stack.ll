; AAPCS64 gives a vector of 64 bits one word of the stack. It got two, as the widened vector would.
define <2 x i32> @after_the_registers(double %a, double %b, double %c, double %d, double %e, double %f,
                                      double %g, double %h, <2 x i32> %x, [2 x <2 x i32>] %pair, <2 x i32> %y) {
  %second = extractvalue [2 x <2 x i32>] %pair, 1
  %difference = sub <2 x i32> %x, %y
  %result = xor <2 x i32> %difference, %second
  ret <2 x i32> %result
}

declare void @takes(double, double, double, double, double, double, double, double, <4 x i16>, <4 x i16>)

define void @passes(double %a, <4 x i16> %x, <4 x i16> %y) {
  call void @takes(double %a, double %a, double %a, double %a, double %a, double %a, double %a,
                   double %a, <4 x i16> %x, <4 x i16> %y)
  ret void
}
