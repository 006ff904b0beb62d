; Right: never proved. LangRef, writable: other threads may see the stores.

define void @src(ptr dereferenceable(8) %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt(ptr writable dereferenceable(8) %p) {
  store i8 0, ptr %p
  ret void
}
