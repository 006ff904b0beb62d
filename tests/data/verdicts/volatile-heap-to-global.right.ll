; Right: never refuted. A heap block that nothing else can reach may become a global, as globalopt does.

@body = internal global i32 undef, align 16

define void @src() {
  %p = call ptr @malloc(i64 4)
  store volatile i32 0, ptr %p
  ret void
}

define void @tgt() {
  store volatile i32 0, ptr @body
  ret void
}

declare ptr @malloc(i64)
