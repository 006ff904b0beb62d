; Right: never refuted. LangRef, Vector Type: a vector lies in memory as an integer of its width does.

define i4 @src(ptr %p) {
  %v = load <4 x i1>, ptr %p
  %r = bitcast <4 x i1> %v to i4
  ret i4 %r
}
define i4 @tgt(ptr %p) {
  %r = load i4, ptr %p
  ret i4 %r
}
