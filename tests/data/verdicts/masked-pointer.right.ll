; Right: proved. llvm.ptrmask keeps its pointer's object.

define i8 @src(ptr noundef %p, i64 noundef %mask, i64 noundef %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 %mask)
  %v = load i8, ptr %q
  %w = add i8 %v, 0
  ret i8 %w
}
define i8 @tgt(ptr noundef %p, i64 noundef %mask, i64 noundef %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %q = call ptr @llvm.ptrmask.p0.i64(ptr %a, i64 %mask)
  %v = load i8, ptr %q
  ret i8 %v
}
