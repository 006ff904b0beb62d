; failure:  new-undefined from the optimizer at -O1: undefined behaviour at line 22 in @f: an argument is not writable
; blame:    pass globals
; cause:    wrong-code in globals: undefined behaviour at line  in : an argument is not writable
; command:  assay diff FILE
; input:    @f
; expected: returns void
; actual:   undefined behaviour at line 22 in @f: an argument is not writable
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1"}

@g = internal global i64 0

define void @f() {
b0:
  call void @callee(ptr captures(none) @g)
  ret void
}

declare void @accessor12(ptr writable dereferenceable(8))

define void @callee(ptr readonly %a0) {
b0:
  call void @accessor12(ptr %a0)
  ret void
}
