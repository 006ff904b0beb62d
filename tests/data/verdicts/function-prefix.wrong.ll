; Right: never proved. LangRef, Prefix Data: the bytes before a function may be read.

declare void @ext()
define i32 @src() {
  %a = getelementptr inbounds i32, ptr @ext, i32 -1
  %v = load i32, ptr %a, align 1
  ret i32 %v
}
define i32 @tgt() {
  ret i32 7
}
