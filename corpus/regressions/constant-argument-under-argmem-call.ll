; The call's own memory attribute still holds once the callee names the global.

@g = global i64 0

define i8 @f() {
b0:
  %v0 = call i8 @callee(ptr @g, i8 0) #0
  ret i8 %v0
}

define internal i8 @callee(ptr %a0, i8 %a1) #1 {
b0:
  store i8 0, ptr %a0, align 1
  ret i8 %a1
}

attributes #0 = { memory(argmem: readwrite) }
attributes #1 = { noinline }
