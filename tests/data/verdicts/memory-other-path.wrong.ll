; Right: never proved. LangRef, memory: the target reads @g where the source does not.

@g = global i32 0
define i32 @src(ptr noundef %p, i1 noundef %c) memory(argmem: read) {
  br i1 %c, label %t, label %e
  t:
  %x = load i32, ptr @g
  ret i32 %x
  e:
  ret i32 0
}
define i32 @tgt(ptr noundef %p, i1 noundef %c) memory(argmem: read) {
  %x = load i32, ptr @g
  %r = select i1 %c, i32 %x, i32 0
  ret i32 %r
}
